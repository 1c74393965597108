#include "ledgerwood/analysis/supervised/drivers.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ledgerwood/analysis/supervised/reasons.h"

namespace ledgerwood {

void DriverTally::add(std::span<const Row> rows, const Explanation& explanation, std::size_t sample_step) {
  rows_ += rows.size();
  const Rows sampled = rows_where(rows.size(), [&](Row i) { return rows[i] % sample_step == 0; });
  for (const auto& [input, contributions] : std::views::zip(explanation.inputs.columns, explanation.contributions)) {
    if (input.name == kStartingValue) continue;
    Driver& driver = drivers_[input.name];
    driver.categories = input.categories;
    for (const double contribution : contributions) driver.importance += std::abs(contribution);
    driver.values.append_range(take(*input.values, sampled));
    driver.contributions.append_range(take(contributions, sampled));
  }
}

std::vector<Driver> DriverTally::ranked(std::span<const DriverTally> tallies) {
  std::map<std::string, Driver> merged;
  std::size_t rows = 0;
  for (const DriverTally& tally : tallies) {
    rows += tally.rows_;
    for (const auto& [name, part] : tally.drivers_) {
      Driver& driver = merged[name];
      driver.name = name;
      driver.categories = part.categories;
      driver.importance += part.importance;
      driver.values.append_range(part.values);
      driver.contributions.append_range(part.contributions);
    }
  }
  std::vector<Driver> drivers(std::from_range, merged | std::views::values | std::views::as_rvalue);
  for (Driver& driver : drivers) driver.importance /= static_cast<double>(rows);
  std::ranges::stable_sort(drivers, std::greater(), &Driver::importance);
  return drivers;
}

}  // namespace ledgerwood
