// How far each bank lies from best practice in each period.
#pragma once

#include <optional>
#include <ranges>

#include "ledgerwood/analysis/efficiency/banks.h"
#include "ledgerwood/frontier/bootstrap.h"
#include "ledgerwood/frontier/dynamic.h"

namespace ledgerwood {

struct LevelOptions {
  enum class Kind : std::uint8_t { automatic, radial, sbm, directional, range, fdh, dynamic };
  enum class Aim : std::uint8_t { input, output, none, automatic };
  enum class Disposal : std::uint8_t { weak, free };

  void declare(OptionSet& options);
  // These options with nothing left automatic. Throws an InputError for choices that do not go together.
  LevelOptions settled(const FigureOptions& figures) const;
  // The rest need settled options.
  DeaMethod method() const;
  std::vector<LinkKind> link_kinds() const;
  bool has_reference() const { return !reference.empty() || !reference_where.empty(); }
  // "the radial measure, input-oriented, under variable returns to scale".
  std::string description() const;

  Kind model = Kind::automatic;
  ReturnsToScale returns = ReturnsToScale::vrs;
  Aim orientation = Aim::automatic;
  bool super = false;
  bool pooled = false;
  std::string reference;
  std::string reference_where;
  DeaMethod::Slacks slacks = DeaMethod::Slacks::relative;
  Disposal disposal = Disposal::weak;
  std::vector<std::string> links;
  BootstrapPlan bootstrap{.draws = 0};
};

// Vectors follow the banks' rows, and those that the model does not give are empty.
struct Levels {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the banks outlive their levels
  const Banks& peers_from(const Banks& banks) const { return reference ? *reference : banks; }
  bool scored(Row row) const { return scores[row].status == SolveStatus::optimal; }

  Rows places;  // of the figures that have targets, in the schema
  std::optional<Banks> reference;
  std::vector<UnitScore> scores;
  std::vector<double> ranks;  // within the period, or among all rows when they are pooled
  std::vector<double> scale_efficiency;
  std::vector<std::string_view> returns;  // "increasing", "constant" or "decreasing"
  std::vector<BootstrapEstimate> intervals;
  std::vector<double> overall;
  std::vector<double> adjusted;
  std::vector<double> adjusted_overall;
};

Levels score_levels(const Banks& banks, const LevelOptions& options, const AccountsOptions& reading,
                    const Context& context);

// How many other rows have each reference row among their peers.
std::vector<double> times_a_peer(const Banks& banks, const Levels& levels);
// scores.csv and peers.csv, in the order of the file.
Table score_table(const Banks& banks, const Levels& levels, const LevelOptions& options);
Table peer_table(const Banks& banks, const Levels& levels);

// A field of each element, as a column.
template <class Range, class Field>
Column column_from(std::string name, const Range& range, Field field) {
  if constexpr (std::is_convertible_v<std::invoke_result_t<Field, std::ranges::range_reference_t<const Range>>,
                                      double>) {
    return Column::of_numbers(std::move(name), {std::from_range, range | std::views::transform(field)});
  } else {
    return Column::of_views(std::move(name),
                            std::vector<std::string_view>(std::from_range, range | std::views::transform(field)));
  }
}

}  // namespace ledgerwood
