// From files to a study whose inputs hold no price.
#include <fmt/format.h>

#include <ranges>

#include "ledgerwood/accounting/library.h"
#include "ledgerwood/analysis/value/parts.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/math/statistics.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

// What prices answer to beyond the library: cash, the latest quarter, and a record of several years.
constexpr auto kValuationRatios = std::to_array<Ratio>({
    {"cash_flow_to_assets", "oancf / at"},
    {"cash_flow_to_sales", "oancf / sale"},
    {"cash_flow_to_equity", "oancf / be"},
    {"free_cash_flow_to_assets", "(oancf - capx) / at"},
    {"free_cash_flow_to_sales", "(oancf - capx) / sale"},
    {"free_cash_flow_to_equity", "(oancf - capx) / be"},
    {"capex_to_assets", "capx / at"},
    {"capex_to_sales", "capx / sale"},
    {"dividends_to_assets", "dv / at"},
    {"intangibles_to_assets", "intan / at"},
    {"sales_to_equity", "sale / be"},
    {"debt_to_sales", "debt / sale"},
    {"roa_of_quarter", "4 * niq / at"},
    {"roe_of_quarter", "4 * niq / be"},
    {"net_margin_of_quarter", "4 * niq / sale"},
    {"sales_run_rate", "4 * saleq / sale"},
    {"sales_growth_of_quarter", "growth(saleq)"},
    {"sales_growth_3_years", "sale / lag(sale, 3) - 1"},
    {"asset_growth_3_years", "at / lag(at, 3) - 1"},
    {"roa_3_years", "(ni + lag(ni) + lag(ni, 2)) / (3 * at)"},
    {"roe_3_years", "(ni + lag(ni) + lag(ni, 2)) / (3 * be)"},
    {"net_margin_3_years", "(ni + lag(ni) + lag(ni, 2)) / (3 * sale)"},
    {"cash_flow_to_assets_3_years", "(oancf + lag(oancf) + lag(oancf, 2)) / (3 * at)"},
    {"cash_flow_to_sales_3_years", "(oancf + lag(oancf) + lag(oancf, 2)) / (3 * sale)"},
    {"cash_flow_to_equity_3_years", "(oancf + lag(oancf) + lag(oancf, 2)) / (3 * be)"},
    {"earnings_swings", "(abs(ni - lag(ni)) + abs(lag(ni) - lag(ni, 2))) / (abs(ni) + abs(lag(ni)) + abs(lag(ni, 2)))"},
    {"payout_less_issues", "(ni - change(seq)) / at"},
});

// They join the mapping as formulas, so that scoring computes them too.
void add_valuation_ratios(Accounts& accounts, const Context& context) {
  std::map<int, std::vector<std::int32_t>> lags;
  const Scope scope{accounts.table.rows(),
                    [&](std::string_view name, bool /*quoted*/) {
                      const Figure* figure = accounts.figures.find(name);
                      return Operand{figure == nullptr ? nullptr : &figure->column};
                    },
                    [&](int years) -> std::span<const std::int32_t> {
                      if (!accounts.mapping.history) return {};
                      if (!lags.contains(years)) lags[years] = accounts.panel.lagged_rows(years);
                      return lags[years];
                    }};
  for (const auto& [name, formula] : kValuationRatios) {
    if (accounts.figures.find(name) != nullptr) continue;
    std::optional<std::vector<double>> values = evaluate(formula, name, scope, context);
    if (!values) continue;
    accounts.mapping.formulas.emplace_back(name, formula);
    accounts.figures.all.push_back({Column::of_numbers(std::string(name), std::move(*values)), Figure::Kind::formula,
                                    std::string(formula), "own"});
  }
}

Accounts load_priced_accounts(std::span<const InputFile> files, const ValueOptions& options, const Context& context) {
  const MarketColumns& market = options.market;
  AccountsOptions reading = options.study.for_reading(Task::number);
  reading.keep_unsampled = true;  // or a filter would choose rows by their later returns
  reading.fewest_items = 1;
  reading.not_items.append_range(std::array{market.returns, options.fold});
  for (const std::string& name : market.names()) {
    if (among_names(name, reading.drop))
      throw InputError(
          "--drop names '{}', which gives the market's figures and is never an input. Take it out of --drop.", name);
  }
  Table table = read_tables(files, reading, context);
  for (const auto& [item, option, name] : {std::tuple("mve", "--market-cap", market.market_cap),
                                           {"prcc_f", "--price", market.price},
                                           {"csho", "--shares", market.shares}}) {
    if (name.empty()) continue;
    std::erase_if(reading.accounting.items, [&](const auto& given) { return given.first == item; });
    reading.accounting.items.emplace_back(item, require_numbers(table, name, option).name);
  }
  Accounts accounts = accounts_of(std::move(table), reading, context);
  if (accounts.panel.has_firms()) keep_rows(accounts, accounts.panel.order());
  return accounts;
}

// Returns the columns that must not be inputs. A private firm's file then needs none of them.
std::vector<std::string> set_aside_barred(Accounts& accounts, const std::vector<Barred>& barred,
                                          const Context& context) {
  std::vector<std::string> columns;
  for (const auto& [name, why, is_figure] : barred) {
    if (!is_figure) columns.push_back(name);
    if (is_figure)
      std::erase_if(accounts.figures.all, [&](const Figure& figure) { return figure.column.name == name; });
  }
  std::erase_if(accounts.mapping.items,
                [&](const MappedItem& item) { return accounts.figures.find(item.id) == nullptr; });
  for (const auto same :
       barred | std::views::chunk_by([](auto& a, auto& b) { return a.why == b.why && a.is_figure == b.is_figure; })) {
    const std::vector<std::string> names(std::from_range, same | std::views::transform(&Barred::name));
    if (!same.front().is_figure)
      context.notice(fmt::format("Left out of the inputs, since {}: {}.", same.front().why, quoted_list(names, 12)));
  }
  return columns;
}

}  // namespace

Pricing prepare_valuation(ValueResult& result, std::span<const InputFile> files, const Context& context) {
  const ValueOptions& options = result.options;
  Accounts accounts = load_priced_accounts(files, options, context);
  const Panel& panel = accounts.panel;
  result.market_columns = options.market.found_in(accounts);
  result.market = result.market_columns.values(accounts.table);
  std::vector<double> sampled = result.market;
  for (Row row = 0; row < sampled.size(); ++row) {
    if (!accounts.in_sample[row]) sampled[row] = kMissing;
  }
  check_market_values(sampled, accounts);
  if (const std::size_t unpriced = std::ranges::count(accounts.in_sample, true) - present_values(sampled).size();
      unpriced > 0)
    context.notice(fmt::format("There is no positive market value in {}, which no model trains on or is judged by.",
                               counted(unpriced, "row")));
  if (!panel.has_firms() && panel.has_time() &&
      std::ranges::min(panel.period) + panel.periods_a_year < std::ranges::max(panel.period)) {
    throw InputError(
        "{}: the rows span several years, so a firm could be valued from its own other rows. Name the column of "
        "firms with --id, or give --time none if each row is another firm.",
        accounts.table.source);
  }
  result.past_returns = result.market_columns.past_returns(accounts, context);

  Pricing pricing{.net_cash = options.net_cash,
                  .market = result.market_columns,
                  .with_market_risk = options.market_risk,
                  .coverage = options.coverage};
  for (const Multiple* multiple : choose_multiples(options.multiples, accounts, options.net_cash, context)) {
    pricing.multiples.emplace_back(multiple->name);
    pricing.items.emplace_back(multiple->base);
  }
  for (const char* item : {"debt", "pstk", "che"}) {
    if (accounts.figures.find(item) != nullptr) pricing.items.emplace_back(item);
  }
  if (panel.has_time())
    pricing.latest_year = std::ranges::max(panel.period) / static_cast<double>(panel.periods_a_year);
  if (options.market_risk && present_values(result.past_returns).empty())
    throw InputError("{}: --market-risk needs each firm's earlier prices. Check --id and --time.",
                     accounts.table.source);

  result.barred = barred_inputs(accounts, result.market_columns, result.past_returns, options.study.keep, context);
  std::vector<std::string> reserved = set_aside_barred(accounts, result.barred, context);
  if (!options.fold.empty()) reserved.push_back(accounts.table.require(options.fold, "--fold").name);
  if (options.study.derive != Derived::none) add_valuation_ratios(accounts, context);
  const Mapping mapping = accounts.mapping;
  result.study =
      study_of(std::move(accounts), {"market value", {}, std::move(sampled)}, options.study, reserved, context);
  result.study.schema.mapping = mapping;  // the multiples need their items, even where no input does
  return pricing;
}

}  // namespace ledgerwood
