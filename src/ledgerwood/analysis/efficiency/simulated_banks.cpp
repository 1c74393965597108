#include "ledgerwood/analysis/efficiency/simulated_banks.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace ledgerwood {
namespace {

// Each pair is a log's level in the first year, and how far it has moved by the last.
struct Strategy {
  const char* name;
  std::array<double, 2> waste;
  std::array<double, 2> deposits;
  std::array<double, 2> bad_loans;
};

constexpr std::array kStrategies = {
    Strategy{"prudent", {0.2, 0}, {-0.2, 0.5}, {0.6, -1.2}}, Strategy{"cost cutting", {0.45, -0.4}, {0, 0}, {0, 0}},
    Strategy{"loose lending", {0.15, 0}, {0.2, -0.3}, {-0.5, 1.2}}, Strategy{"drifting", {0.08, 0.4}, {0, 0}, {0, 0}}};

}  // namespace

Table simulate_banks(int banks, int first_year, int last_year, Random random) {
  std::vector<std::string> names;
  std::vector<std::string> strategies;
  std::vector<Column> figures{{"year"},     {"equity"},   {"staff_expense"}, {"operating_income"},
                              {"deposits"}, {"bad_loans"}};
  for (int bank = 1; bank <= banks; ++bank) {
    Random own = random.stream(bank);
    const Strategy& strategy = kStrategies[own.below(kStrategies.size())];
    const int opened =
        first_year + (own.uniform() < 0.1 ? static_cast<int>(own.below((last_year - first_year + 1) / 2)) : 0);
    const double staffing = 0.3 * own.normal();
    const double habit = std::abs(0.1 * own.normal());
    double size = std::exp(own.normal());
    double luck = 0;
    for (int year = opened; year <= last_year; ++year) {
      const double progress = static_cast<double>(year - first_year) / (last_year - first_year);
      const auto drifted = [&](std::array<double, 2> path) { return path[0] + path[1] * progress; };
      size *= std::exp(0.04 + 0.03 * own.normal());
      luck = 0.3 * luck + 0.04 * own.normal();
      const double staff = size * std::exp(staffing + 0.03 * own.normal());
      const double waste = std::abs(drifted(strategy.waste) + habit + luck);
      const double income = std::pow(size, 0.4) * std::pow(staff, 0.55) * std::exp(0.02 * (year - first_year) - waste);
      const double deposits = 8 * size * std::exp(drifted(strategy.deposits) + 0.03 * own.normal());
      const double bad_loans = 0.15 * size * std::exp(drifted(strategy.bad_loans) + 0.1 * own.normal());
      const std::array amounts{size, 0.08 * staff, 0.4 * income, deposits, bad_loans};
      figures[0].numbers.push_back(year);
      for (std::size_t i = 0; i < amounts.size(); ++i) figures[i + 1].numbers.push_back(std::round(1e8 * amounts[i]));
      names.push_back(fmt::format("Simulated bank {:03}", bank));
      strategies.emplace_back(strategy.name);
    }
  }
  Table table{"simulated banks", {Column::of_text("bank", names)}};
  table.columns.append_range(figures);
  table.columns.push_back(Column::of_text("strategy", strategies));
  return table;
}

}  // namespace ledgerwood
