// The report's sections on scores: the league table, the frontier, and what each bank could change.
#include <fmt/ranges.h>

#include <algorithm>

#include "ledgerwood/analysis/efficiency/parts.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/frontier/envelopment.h"
#include "ledgerwood/report/charts.h"
#include "ledgerwood/report/format.h"

namespace ledgerwood {
namespace {

std::string listing_note(const PeriodLevels& period, std::size_t listed, std::size_t all) {
  return fmt::format(
      "{}{}scores.csv has every row.", period.name.empty() ? "" : "In " + period.name + ". ",
      listed < all ? fmt::format("{} of {} are listed; ", with_commas(listed), counted(all, "bank")) : "");
}

// The best and the worst.
Rows both_ends(Rows rows) {
  if (rows.size() > kBanksInAGrid) rows.erase(rows.begin() + kBanksInAGrid / 2, rows.end() - kBanksInAGrid / 2);
  return rows;
}

Grid league_grid(const EfficiencyResult& result, const PeriodLevels& period) {
  const Banks& banks = result.banks;
  const Levels& levels = result.levels;
  const Rows rows = both_ends(period.scored);
  Grid grid{
      listing_note(period, rows.size(), period.scored.size()), {}, std::vector<std::vector<std::string>>(rows.size())};
  const auto add = [&](const char* title, bool wanted, auto cell) {
    if (!wanted) return;
    grid.header.emplace_back(title);
    for (std::size_t i = 0; i < rows.size(); ++i) grid.rows[i].emplace_back(cell(rows[i]));
  };
  std::vector<const char*> types(banks.panel().firm_names.size(), "");
  for (std::size_t i = 0; i < result.types.members.size(); ++i)
    types[result.types.members[i]] = name_of(result.types.type(i)).code;
  add("Rank", true, [&](Row row) { return readable(levels.ranks[row]); });
  add("Bank", true, [&](Row row) { return banks.name(row); });
  add("Score", true, [&](Row row) { return fixed(levels.scores[row].score); });
  add("Corrected for bias", !levels.intervals.empty(), [&](Row row) {
    const auto [corrected, lower, upper] = levels.intervals[row];
    return with_interval({corrected, lower, upper});
  });
  add("Over all periods", !levels.overall.empty(), [&](Row row) { return fixed(levels.overall[row]); });
  add("Period before", !banks.steps.empty(), [&](Row row) {
    const bool has_one = std::ranges::binary_search(banks.steps, row, {}, &PeriodStep::after);
    return fixed(has_one ? levels.scores[row - 1].score : kMissing);
  });
  add("Scale efficiency", !levels.returns.empty(), [&](Row row) { return fixed(levels.scale_efficiency[row]); });
  add("Size", !levels.returns.empty(), [&](Row row) {
    const std::string_view returns = levels.returns[row];
    return returns.empty()           ? ""
           : returns == "constant"   ? "at its best"
           : returns == "increasing" ? "below its best"
                                     : "above its best";
  });
  add("Type", result.has_types(), [&](Row row) { return types[banks.panel().firm[row]]; });
  return grid;
}

// One input and one output for each row: each figure over its mean, averaged. A single figure stays as it is.
UnitSet composites(const Banks& banks, const Rows& rows) {
  const UnitSet units = banks.view(false, false).take(rows);
  const std::vector<double> typical = typical_sizes(units, all_rows(rows.size()));
  UnitSet merged{1, 1, 0, std::vector<double>(2 * rows.size())};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t v = 0; v < units.width(); ++v) {
      const auto count = static_cast<double>(units.is_input(v) ? units.inputs : units.outputs);
      merged[i][units.is_input(v) ? 0 : 1] += units[i][v] / (count == 1 ? 1 : count * typical[v]);
    }
  }
  return merged;
}

Json frontier_line(const UnitSet& merged, const Rows& drawn, const DeaMethod& method, const Context& context) {
  constexpr int kPoints = 200;
  const auto [low, high] = std::ranges::minmax(drawn | std::views::transform([&](Row i) { return merged[i][0]; }));
  std::vector<double> x;
  x.reserve(kPoints + 1);
  for (int i = 0; i <= kPoints; ++i) x.push_back(low * std::pow(high / low, static_cast<double>(i) / kPoints));
  const DeaMethod upwards{method.measure == DeaMeasure::fdh ? DeaMeasure::fdh : DeaMeasure::radial, method.returns,
                          Orientation::output};
  const UnitSet corners = merged.take(frame_of(merged, upwards, context));
  for (std::size_t i = 0; i < corners.size(); ++i) x.push_back(corners[i][0]);
  std::ranges::sort(x);
  const double height = merged[drawn[0]][1];
  UnitSet probes{1, 1};
  for (const double input : x) probes.values.append_range(std::array{input, height});
  std::vector<double> y;
  for (const UnitScore& probe : score_units(probes, corners, upwards, context)) y.push_back(height / probe.score);
  Json trace = reference_line("Best output for the input", x, y);
  trace["hoverinfo"] = "skip";
  return trace;
}

std::vector<Chart> frontier_charts(const EfficiencyResult& result, const PeriodLevels& period, const Context& context) {
  const Banks& banks = result.banks;
  const BankSchema& schema = banks.schema;
  const UnitSet merged = composites(banks, period.scored);
  const Rows drawn = rows_where(merged.size(), [&](Row i) { return merged[i][0] > 0 && merged[i][1] > 0; });
  if (drawn.empty()) return {};
  const std::string x_label = schema.inputs == 1 ? schema.figures[0].label() : "Inputs (average bank = 1)";
  const bool exact = schema.figures.size() - schema.carries == 2;
  Chart frontier =
      xy_chart("The frontier",
               fmt::format("{}{}",
                           exact ? "Each dot is a bank."
                                 : "Figures are merged into one input and one output, so a bank under the line may be "
                                   "efficient on another mix.",
                           drawn.size() < merged.size() ? " Banks with losses are not drawn." : ""),
               x_label, schema.outputs == 1 ? schema.figures[schema.inputs].label() : "Outputs (average bank = 1)");
  Chart by_size = xy_chart("Scores by size", "The smallest and largest banks have few rivals, which flatters them.",
                           x_label, "Score (1 = best practice)");
  for (const bool efficient : {false, true}) {
    Rows own = drawn;
    std::erase_if(own, [&](Row i) { return (result.levels.scores[period.scored[i]].score >= 1) != efficient; });
    std::array<std::vector<double>, 3> values;
    std::vector<std::string> names;
    for (const Row i : thinned(own, kBanksInAChart)) {
      values[0].push_back(merged[i][0]);
      values[1].push_back(merged[i][1]);
      values[2].push_back(result.levels.scores[period.scored[i]].score);
      names.push_back(banks.name(period.scored[i]));
    }
    const char* name = efficient ? "On the frontier" : "Inside it";
    frontier.traces.push_back(named_points(name, values[0], values[1], names));
    by_size.traces.push_back(named_points(name, values[0], values[2], names));
  }
  const LevelOptions& options = result.options.levels;
  if (!options.has_reference() && !options.pooled)
    frontier.traces.push_back(frontier_line(merged, drawn, options.method(), context));
  for (Json* axis : {&frontier.layout["xaxis"], &frontier.layout["yaxis"], &by_size.layout["xaxis"]}) {
    axis->update({{"type", "log"}, {"tickformat", ",~r"}, {"nticks", 6}});
  }
  by_size.layout["yaxis"]["rangemode"] = "tozero";
  return {frontier, by_size};
}

std::string peer_name(const EfficiencyResult& result, Row peer) {
  const Banks& from = result.levels.peers_from(result.banks);
  const bool dated = from.panel().has_time() && (result.options.levels.pooled || !result.banks.panel().has_time());
  return dated ? fmt::format("{} in {}", from.name(peer), from.panel().time_text(peer)) : from.name(peer);
}

Section advice_section(const EfficiencyResult& result, const PeriodLevels& period) {
  const Banks& banks = result.banks;
  const Levels& levels = result.levels;
  Rows rows = period.scored;
  // A score of 1 may still leave slack.
  std::erase_if(rows, [&](Row row) {
    return levels.scores[row].score > 1 ||
           (levels.scores[row].score == 1 && std::ranges::none_of(levels.scores[row].slacks, std::identity()));
  });
  if (rows.empty()) return {};
  std::vector<double> times(levels.peers_from(banks).rows());
  for (const Row row : rows) {
    for (const FrontierPeer& peer : levels.scores[row].peers) ++times[peer.unit];
  }
  Grid grid{listing_note(period, std::min(rows.size(), kBanksInAGrid), rows.size()), {"Bank", "Score"}};
  for (const Row place : levels.places) grid.header.push_back(banks.schema.figures[place].label());
  grid.header.emplace_back("Learn from (weight)");
  for (const Row row : both_ends(rows)) {
    const UnitScore& unit = levels.scores[row];
    std::vector<std::string>& cells = grid.rows.emplace_back(std::vector{banks.name(row), fixed(unit.score)});
    for (const auto [place, target] : std::views::zip(levels.places, unit.targets)) {
      const double own = banks.figures[row][place];
      cells.push_back(target == own ? change_text(1)
                      : own > 0     ? change_text(target / own)
                                    : fmt::format("{} (from {})", readable(target), readable(own)));
    }
    const auto describe = [&](FrontierPeer peer) {
      return fmt::format("{} ({:.3g})", peer_name(result, peer.unit), peer.weight);
    };
    cells.push_back(fmt::format("{}", fmt::join(unit.peers | std::views::transform(describe), "; ")));
  }
  Rows teachers = rows_where(times.size(), [&](Row row) { return times[row] > 0; });
  std::ranges::stable_sort(teachers, std::greater(), [&](Row row) { return times[row]; });
  teachers.resize(std::min<std::size_t>(teachers.size(), 12));
  const std::vector<std::string> names(
      std::from_range, teachers | std::views::transform([&](Row row) { return peer_name(result, row); }));
  return {
      "What to change, and whom to learn from",
      {Paragraph{"Each line gives the change in every figure that would put the bank on the frontier. The target is "
                 "its peers' figures, each times its weight, so it is a mix of what real banks have done."},
       grid,
       bar_chart("The most followed banks", "Check their figures first, since other banks' scores rest on them.",
                 "Banks that have it as a peer", names, take(times, teachers))}};
}

Section periods_section(const EfficiencyResult& result) {
  if (result.periods.size() < 2) return {};
  Grid grid{result.options.levels.pooled
                ? "Against one frontier"
                : "Each period has its own frontier, so a higher score means a closer field, and not progress.",
            {"Period", "Banks", "Scored", "On the frontier", "Mean score", "Median", "Lowest"}};
  for (const PeriodLevels& period : result.periods) {
    grid.rows.push_back({period.name, with_commas(period.rows.size()), with_commas(period.scored.size()),
                         with_commas(period.on_frontier), fixed(period.mean), fixed(period.median),
                         fixed(period.lowest)});
  }
  return {"Scores by period", {grid}};
}

Section unscored_section(const EfficiencyResult& result) {
  const Banks& banks = result.banks;
  Rows rows = rows_where(banks.rows(), [&](Row row) { return !result.levels.scored(row); });
  if (rows.empty()) return {};
  std::ranges::stable_sort(rows, std::greater(), [&](Row row) { return banks.period[row]; });
  Grid grid{fmt::format("{}, latest first. An invalid row is no part of any frontier.", counted(rows.size(), "row")),
            {"Bank", "Period", "Row", "Status", "Reason"}};
  for (const Row row : rows | std::views::take(kBanksInAGrid)) {
    const UnitScore& unit = result.levels.scores[row];
    grid.rows.push_back({banks.name(row), banks.panel().has_time() ? banks.panel().time_text(row) : "",
                         std::to_string(banks.accounts.row[row]), std::string(status_name(unit.status)),
                         std::string(unit.reason)});
  }
  return {"Not scored", {grid}};
}

}  // namespace

std::vector<Section> level_sections(const EfficiencyResult& result, const Context& context) {
  const PeriodLevels& latest = latest_levels(result);
  Section league{"League table"};
  league.parts.append_range(frontier_charts(result, latest, context));
  league.parts.emplace_back(league_grid(result, latest));
  Bullets notes;
  if (latest.on_frontier > 1 && !result.options.levels.super && result.levels.overall.empty() &&
      !result.options.levels.has_reference())
    notes.items.emplace_back("Banks on the frontier share first place. --super ranks them too.");
  if (!result.levels.returns.empty())
    notes.items.emplace_back(
        "Scale efficiency is 1 at the most productive size for a bank's mix, and lower the more its size costs it.");
  if (result.has_types())
    notes.items.emplace_back("A type says how the bank has changed over all periods; see Performance types, below.");
  if (!notes.items.empty()) league.parts.emplace_back(notes);
  return {league, advice_section(result, latest), periods_section(result), unscored_section(result)};
}

}  // namespace ledgerwood
