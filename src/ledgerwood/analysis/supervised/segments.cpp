#include "ledgerwood/analysis/supervised/segments.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ledgerwood/analysis/supervised/schema.h"
#include "ledgerwood/math/statistics.h"

namespace ledgerwood {

std::vector<RowSegment> segments_of(const Accounts& accounts, const Rows& judged) {
  std::vector<RowSegment> segments;
  const auto add_group = [&](const char* group, const auto& name_of) {
    std::map<std::string, Rows> members;
    for (const Row row : judged) members[name_of(row)].push_back(row);
    members.erase("");
    for (auto& [name, rows] : members) segments.emplace_back(group, name, std::move(rows));
  };
  const Panel& panel = accounts.panel;
  if (panel.has_time())
    add_group("year", [&](Row row) { return std::to_string(panel.period[row] / panel.periods_a_year); });
  if (!accounts.industry_column.empty()) {
    const Column& column = *accounts.table.find(accounts.industry_column);
    const std::vector<std::string> names = categories_in(column, all_rows(column.size()));
    const std::vector<std::int32_t> codes = category_codes(column);
    add_group("industry", [&](Row row) { return codes[row] < 0 ? "not given" : names[codes[row]]; });
  }
  if (const Figure* assets = accounts.figures.find("at")) {
    const std::vector<double> ranks = percentile_ranks(take(assets->column.numbers, judged));
    add_group("size", [&](Row row) {
      const double rank = ranks[std::ranges::lower_bound(judged, row) - judged.begin()];
      return std::isnan(rank) ? "" : 3 * rank < 1 ? "smallest third" : 3 * rank < 2 ? "middle third" : "largest third";
    });
  }
  if (const Figure* earnings = accounts.figures.find("ni")) {
    add_group("profit", [&](Row row) {
      return earnings->column.missing(row) ? "" : earnings->column.numbers[row] < 0 ? "loss-making" : "profitable";
    });
  }
  return segments;
}

}  // namespace ledgerwood
