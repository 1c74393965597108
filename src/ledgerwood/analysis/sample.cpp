#include "ledgerwood/analysis/sample.h"

#include <fmt/format.h>

#include <array>

#include "ledgerwood/analysis/efficiency/simulated_banks.h"
#include "ledgerwood/analysis/outputs.h"
#include "ledgerwood/base/odds.h"
#include "ledgerwood/base/text.h"

namespace ledgerwood {
namespace {

constexpr int kLastYear = 2025;

struct Industry {
  const char* name;
  double turnover;
  double gross_margin;
  double plant_share;
  double sales_multiple;
};

constexpr std::array kIndustries = {
    Industry{"Energy", 0.6, 0.32, 0.55, 1.6}, Industry{"Health care", 0.8, 0.5, 0.25, 2.2},
    Industry{"Manufacturing", 1.0, 0.28, 0.35, 1.0}, Industry{"Retail", 1.8, 0.25, 0.3, 0.5},
    Industry{"Technology", 0.8, 0.55, 0.15, 2.8}};

constexpr std::string_view kSampleProject =
    R"(# All five analyses of the simulated data beside this file: ledgerwood run simulated_project.toml
files = ["simulated_accounts.csv"]
id = "firm"
time = "year"

# This, test_from and skip_return_test keep the run short. Without them it is slower and more thorough.
effort = "quick"

[distress]
target = "failed"
test_from = 2022

[fraud]
target = "misstated"
test_from = 2023

[forecast]
target = "roe"
test_from = 2022

[value]
market_cap = "Market value"
skip_return_test = true

[efficiency]
files = ["simulated_banks.csv"]
id = "bank"
time = "year"
inputs = ["equity", "staff_expense"]
outputs = ["operating_income"]
carry = ["deposits"]
bad = ["bad_loans"]
)";

using AnnualReport = std::vector<std::pair<const char*, double>>;

// Each trait wanders around the firm's own long-run level.
class Firm {
 public:
  Firm(int number, Random random)
      : name(fmt::format("Simulated {:05}", number)),
        industry(&kIndustries[random.below(kIndustries.size())]),
        random_(random) {
    assets_ = std::exp(19 + 1.4 * random_.normal());
    shares_ = std::round(assets_ / 40);
    for (Trait& trait : traits_) trait.now = trait.level = 0.7 * random_.normal();
    board_ = 5 + random_.below(9);
  }

  // Moves on a year, and sets `fair_value`, `risk` and `failed`.
  AnnualReport report() {
    for (Trait& trait : traits_) trait.now = trait.level + 0.6 * (trait.now - trait.level) + 0.55 * random_.normal();
    const auto [profit, gearing, liquidity, tenor, credit, mood] = traits_;
    assets_ *= std::exp(0.04 + 0.04 * profit.now + 0.08 * random_.normal());
    misstating_ = misstating_ > 1                                        ? misstating_ - 1
                  : random_.uniform() < (profit.now < 0 ? 0.025 : 0.008) ? 1 + random_.below(3)
                                                                         : 0;

    const double true_sales = assets_ * industry->turnover * std::exp(0.1 * profit.now + 0.05 * random_.normal());
    const double invented = misstating_ > 0 ? assets_ * (0.02 + 0.08 * random_.uniform()) : 0;
    const double cost = true_sales * (1 - industry->gross_margin - 0.02 * profit.now);
    // An exact share of plant or inventory would give away every firm whose assets are overstated.
    const double plant = assets_ * industry->plant_share * std::exp(-0.1 * tenor.now);
    const double cash = (assets_ - plant) * logistic(-1.9 + 0.7 * liquidity.now + 0.2 * profit.now);
    const double receivables = (assets_ - plant - cash) * logistic(-0.9 + 0.2 * credit.now) + invented;
    const double inventory = (assets_ - plant - cash) * 0.25 * std::exp(0.2 * tenor.now);
    const double current_assets = cash + receivables + inventory;
    const double assets = assets_ + invented;
    const double liabilities = assets_ * 1.15 * logistic(-0.2 + 0.6 * gearing.now - 0.2 * profit.now);
    const double current_liabilities = liabilities * logistic(-0.1 + 0.6 * tenor.now);
    const double long_debt = 0.8 * (liabilities - current_liabilities);
    const double short_debt = 0.3 * current_liabilities;
    const double depreciation = 0.1 * plant;
    const double operating = assets_ * (0.07 + 0.06 * profit.now) + invented / 2;
    const double interest = 0.06 * (long_debt + short_debt);
    const double tax = 0.25 * std::max(0.0, operating - interest);
    const double income = operating - interest - tax;
    retained_ = 0.9 * retained_ + 0.7 * income;
    const double issued = random_.uniform() < (misstating_ > 0 ? 0.7 : 0.3) ? 0.02 * assets : 0;
    const double worth = 0.2 * profit.now - 0.15 * gearing.now;
    const double value = true_sales * industry->sales_multiple * std::exp(worth + 0.3 * mood.now);
    fair_value = std::round(true_sales * industry->sales_multiple * std::exp(worth));

    const bool squeezed = current_liabilities > current_assets && income < 0;
    risk = logistic(-6.5 + (5 * liabilities - 12 * income - 8 * cash) / assets + (squeezed ? 2 : 0));
    failed = random_.uniform() < risk;
    AnnualReport statement = {
        {"Revenue", true_sales + invented},
        {"Cost of revenue", cost + invented / 2},
        {"Selling, general & administrative", true_sales + invented / 2 - cost - depreciation - operating},
        {"Depreciation & amortization", depreciation},
        {"Operating income", operating},
        {"Interest expense", interest},
        {"Income tax", tax},
        {"Net income", income},
        {"Cash from operations", income + depreciation - invented + 0.025 * assets * random_.normal()},
        {"Capital expenditures", depreciation * std::exp(0.2 + 0.2 * random_.normal())},
        {"Proceeds from issuance of common stock", issued},
        {"Cash", cash},
        {"Receivables", receivables},
        {"Inventories", inventory},
        {"Total current assets", current_assets},
        {"Property, plant & equipment, net", plant},
        {"Total assets", assets},
        {"Short term debt", short_debt},
        {"Total current liabilities", current_liabilities},
        {"Long term debt", long_debt},
        {"Total liabilities", liabilities},
        {"Retained earnings", retained_},
        {"Total equity", std::round(assets) - std::round(liabilities)},
        {"Shares outstanding", shares_},
        {"Market value", value},
        {"Board size", board_},
        {"misstated", misstating_ > 0 ? 1 : 0},
        {"failed", failed ? 1 : 0}};
    for (auto& line : statement) line.second = std::round(line.second);
    return statement;
  }

  std::string name;
  const Industry* industry;
  double fair_value = 0;
  double risk = 0;
  bool failed = false;

 private:
  struct Trait {
    double level = 0;
    double now = 0;
  };

  Random random_;
  std::array<Trait, 6> traits_;
  double assets_;
  double shares_;
  double retained_ = 0;
  double board_;
  std::uint32_t misstating_ = 0;  // years left
};

}  // namespace

void SampleOptions::declare(OptionSet& options) {
  options.integer("firms", firms, 10, 200'000, "Firms in each year. A new one replaces each that fails.");
  options.integer("banks", banks, 10, 200'000, "Banks in the separate panel of banks.");
  options.integer("years", years, 2, 50, "Years of accounts.");
}

Sample simulate_accounts(const SampleOptions& options, const Context& context) {
  std::vector<std::string> names;
  std::vector<std::string> industries;
  std::vector<double> years;
  std::vector<double> fair_values;
  std::vector<double> risks;
  std::vector<Column> lines;
  int founded = 0;
  const auto found = [&] {
    ++founded;
    return Firm(founded, context.random().stream(founded));
  };
  for (int place = 0; place < options.firms; ++place) {
    Firm firm = found();
    for (int year = kLastYear - options.years + 1; year <= kLastYear; ++year) {
      if (firm.failed) firm = found();
      AnnualReport statement = firm.report();
      if (year == kLastYear) statement.end()[-1].second = statement.end()[-2].second = kMissing;
      for (std::size_t i = 0; i < statement.size(); ++i) {
        if (i == lines.size()) lines.push_back({.name = statement[i].first});
        lines[i].numbers.push_back(statement[i].second);
      }
      names.push_back(firm.name);
      industries.emplace_back(firm.industry->name);
      years.push_back(year);
      fair_values.push_back(firm.fair_value);
      risks.push_back(firm.risk);
    }
  }
  const Table keys{"simulated accounts", {Column::of_text("firm", names), Column::of_numbers("year", years)}};
  Sample sample{keys, keys,
                simulate_banks(options.banks, kLastYear - options.years + 1, kLastYear, context.random().stream(0))};
  sample.accounts.columns.push_back(Column::of_text("industry", industries));
  sample.accounts.columns.append_range(lines);
  sample.truth.columns.push_back(Column::of_numbers("true_fair_value", fair_values));
  sample.truth.columns.push_back(Column::of_numbers("true_probability_of_failure", risks));
  return sample;
}

std::vector<OutputFile> output_files(const Sample& sample, const Context& context) {
  return {csv_file("simulated_accounts.csv", sample.accounts, context),
          csv_file("simulated_truth.csv", sample.truth, context),
          csv_file("simulated_banks.csv", sample.banks, context),
          {"simulated_project.toml", [](std::ostream& out) { out << kSampleProject; }}};
}

std::string terminal_summary(const Sample& sample) {
  return fmt::format("Simulated {} of invented firms, and {} of invented banks.\n",
                     counted(sample.accounts.rows(), "annual statement"), with_commas(sample.banks.rows()));
}

}  // namespace ledgerwood
