#include "ledgerwood/analysis/supervised/reasons.h"

#include <fmt/format.h>

#include "ledgerwood/math/statistics.h"
#include "ledgerwood/report/format.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

std::string state_of(const Input& input, std::size_t row, const TypicalValues& typical) {
  const float value = input.view()[row];
  if (std::isnan(value)) return input.name + " is missing";
  if (input.is_text())
    return fmt::format("{} reads \"{}\"", input.name, shortened(input.categories->at(static_cast<std::size_t>(value))));
  if (input.is_category())
    return fmt::format("{} is {}", input.name, input.categories->at(static_cast<std::size_t>(value)));
  const auto median = typical.find(input.name);
  if (median == typical.end() || value == median->second) return fmt::format("{} is {}", input.name, readable(value));
  return fmt::format("{} is {} ({})", input.name, value > median->second ? "high" : "low", readable(value));
}

const char* effect_of(double contribution, bool either_way) {
  if (either_way) return contribution < 0 ? ", which lowers it" : ", which raises it";
  return contribution < 0 ? ", which lowers the score" : "";
}

}  // namespace

TypicalValues typical_values(const Model& model, const Inputs& training, const Context& context) {
  // Only an explanation shows the inputs that a model derives, and a small sample places their medians.
  constexpr std::size_t kSample = 128;
  Rows sample = all_rows(training.rows);
  context.random().shuffle(sample);
  sample.resize(std::min(sample.size(), kSample));
  TypicalValues typical;
  for (const Input& explained : model.explain(training.take(sample), 0, context).inputs.columns) {
    const Input* whole = training.find(explained.name);
    const std::span<const float> values = (whole != nullptr ? *whole : explained).view();
    std::vector<double> present;
    for (std::size_t row = 0; row < values.size(); row += values.size() / 4096 + 1) {
      if (!std::isnan(values[row])) present.push_back(values[row]);
    }
    if (!present.empty() && !explained.is_category()) typical[explained.name] = quantile(std::move(present), 0.5);
  }
  return typical;
}

void explain_in_pieces(const Model& model, const Inputs& inputs, std::span<const Row> rows, const Context& context,
                       const std::function<void(std::span<const Row>, const Explanation&)>& visit) {
  constexpr std::size_t kPiece = 8192;
  for (std::size_t first = 0; first < rows.size(); first += kPiece) {
    const std::span<const Row> piece = rows.subspan(first, std::min(kPiece, rows.size() - first));
    visit(piece, model.explain(inputs.take(piece), 0, context));
  }
}

void Reasons::record(std::span<const Row> rows, const Explanation& explanation, const TypicalValues& typical) {
  const std::vector<std::vector<double>>& contributions = explanation.contributions;
  const Rows inputs = rows_where(contributions.size(),
                                 [&](Row input) { return explanation.inputs.columns[input].name != kStartingValue; });
  Rows leading(std::min(kCount, inputs.size()));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // An input that the model ignores is no reason, so it comes after even those that lower the score.
    const auto push = [&](Row input) {
      const double contribution = contributions[input][i];
      return std::pair(contribution != 0, either_way_ ? std::abs(contribution) : contribution);
    };
    std::ranges::partial_sort_copy(inputs, leading, std::greater(), push, push);
    for (std::size_t rank = 0; rank < leading.size(); ++rank) {
      const double contribution = contributions[leading[rank]][i];
      if (contribution == 0) break;
      texts_[rank][rows[i]] =
          state_of(explanation.inputs.columns[leading[rank]], i, typical) + effect_of(contribution, either_way_);
    }
  }
}

std::vector<Column> Reasons::columns() const {
  std::vector<Column> columns;
  columns.reserve(kCount);
  for (const std::vector<std::string>& texts : texts_)
    columns.push_back(Column::of_text(fmt::format("reason_{}", columns.size() + 1), texts));
  return columns;
}

}  // namespace ledgerwood
