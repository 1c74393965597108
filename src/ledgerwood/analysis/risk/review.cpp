// The rows of a risk analysis, as its files and its report list them.
#include <ranges>

#include "ledgerwood/analysis/risk/parts.h"
#include "ledgerwood/report/format.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kReportRows = 50;

}  // namespace

Table review_list(const Accounts& accounts, const Table& by_row) {
  Rows rows = latest_rows(accounts.panel, predicted_rows(by_row));
  const std::vector<double>& prediction = by_row.find("prediction")->numbers;
  std::ranges::stable_sort(rows, std::greater(), [&](Row row) { return prediction[row]; });
  return ranked_list(accounts, by_row, rows);
}

Grid review_grid(const Table& review, std::string caption, bool probabilities) {
  const std::vector<std::pair<std::string_view, std::string>> shown = {
      {"rank", "Rank"},
      {review.find("id") != nullptr ? "id" : "row", review.find("id") != nullptr ? "Firm" : "Row"},
      {"name", "Name"},
      {"time", "Period"},
      {"prediction", probabilities ? "Probability" : "Percentile"},
      {"grade", "Grade"},
      {"actual", "Event"},
      {"reason_1", "Reason 1"},
      {"reason_2", "Reason 2"},
      {"reason_3", "Reason 3"}};
  Grid grid{.caption = std::move(caption)};
  grid.rows.resize(std::min(kReportRows, review.rows()));
  for (const auto& [name, heading] : shown) {
    const Column* column = review.find(name);
    if (column == nullptr || rows_where(grid.rows.size(), [&](Row row) { return !column->missing(row); }).empty())
      continue;
    grid.header.push_back(heading);
    for (Row row = 0; row < grid.rows.size(); ++row) {
      std::string cell = column->text(row);
      if (name == "prediction") cell = percent(column->numbers[row]);
      if (name == "actual") cell = cell.empty() ? "unknown" : cell == "1" ? "yes" : "no";
      grid.rows[row].push_back(std::move(cell));
    }
  }
  return grid;
}

}  // namespace ledgerwood
