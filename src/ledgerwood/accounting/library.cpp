// Most ratios are the inputs of Geertsema and Lu (2023), which divide by closing balances, and of Yang and Wang's
// forecast of the return on equity.
#include "ledgerwood/accounting/library.h"

#include <array>

namespace ledgerwood {
namespace {

constexpr auto kProfitability = std::to_array<Ratio>({
    {"roe", "ni / avg(seq)"},
    {"roe_closing", "ni / seq"},
    {"roe_group", "group_profit / teq"},
    {"roe_continuing", "ib / seq"},
    {"roe_book", "ib / be"},
    {"roe_common", "(ib - dvp) / ceq"},
    {"roa", "ni / avg(at)"},
    {"roa_closing", "ni / at"},
    {"roa_group", "group_profit / at"},
    {"roa_before_interest", "(pi + xint) / at"},
    {"gross_margin", "gp / sale"},
    {"ebitda_margin", "ebitda / sale"},
    {"operating_margin", "ebit / sale"},
    {"pretax_margin", "pi / sale"},
    {"continuing_margin", "ib / sale"},
    {"net_margin", "ni / sale"},
    {"cash_flow_margin", "(ib + dp) / sale"},
    {"margin_change", "change(ib / sale)"},
    {"gross_profit_to_assets", "gp / at"},
    {"ebitda_to_assets", "ebitda / at"},
    {"ebit_to_assets", "ebit / at"},
    {"core_earnings_to_assets", "(pi - spi) / at"},
    {"usual_core_earnings_to_assets", "(pi - spi + lag(pi - spi) + lag(pi - spi, 2)) / (3 * at)"},
    {"cash_flow_to_assets", "oancf / at"},
    {"last_earnings_to_assets", "lag(ni) / at"},
    {"usual_earnings_to_assets", "(ni + lag(ni) + lag(ni, 2)) / (3 * at)"},
    {"retained_earnings_to_assets", "re / at"},
    {"tax_rate", "txt / pi"},
    {"return_on_earning_assets", "ebit / (ppent + act)"},
    {"return_on_net_operating_assets", "ebit / (ppent + wc)"},
    {"return_on_capital_employed", "ebit / (debt + pstk + ceq)"},
    {"return_on_invested_capital", "(ib + xint + mii) / lag(icapt + txditc - mibt)"},
    {"return_on_noncash_capital", "(ebit - nopi) / (ceq + lt - che)"},
    {"operating_profitability", "(gp - xsga - xint) / be"},
    {"profit_to_comprehensive_income", "ni / citotal"},
    {"investment_gains_share", "investment_gains / pi"},
    {"fair_value_gains_share", "fair_value_gains / pi"},
    {"currency_gains_share", "currency_gains / pi"},
});

constexpr auto kEfficiency = std::to_array<Ratio>({
    {"asset_turnover", "sale / avg(at)"},
    {"asset_turnover_closing", "sale / at"},
    {"sales_to_cash", "sale / che"},
    {"receivables_turnover", "sale / avg(rect)"},
    {"sales_to_receivables", "sale / rect"},
    {"sales_to_inventory", "sale / invt"},
    {"inventory_turnover", "cogs / avg(invt)"},
    {"payables_turnover", "(cogs + change(invt)) / avg(ap)"},
    {"operating_leverage", "(cogs + xsga) / at"},
    {"sales_to_inventory_growth", "growth(sale / invt)"},
    {"sales_less_inventory_growth", "growth(sale) - growth(invt)"},
    {"sales_less_receivables_growth", "growth(sale) - growth(rect)"},
    {"sales_less_overheads_growth", "growth(sale) - growth(xsga)"},
    {"gross_profit_less_sales_growth", "growth(gp) - growth(sale)"},
});

constexpr auto kGrowth = std::to_array<Ratio>({
    {"sales_growth", "growth(sale)"},
    {"profit_growth", "growth(group_profit)"},
    {"profit_change", "change(ni) / (abs(ni) + abs(lag(ni)))"},
    {"administration_growth", "growth(xadm)"},
    {"inventory_growth", "growth(invt)"},
    {"capex_growth", "growth(capx)"},
    {"asset_growth", "growth(at)"},
    {"liability_growth", "growth(lt)"},
    {"equity_growth", "growth(teq)"},
    {"common_equity_growth", "growth(ceq)"},
    {"book_equity_growth", "growth(be)"},
    {"depreciation_rate", "dp / ppent"},
    {"depreciation_rate_growth", "growth(dp / ppent)"},
    {"research_to_sales", "xrd / sale"},
    {"asset_change", "change(at) / at"},
    {"inventory_change", "change(invt) / avg(at)"},
    {"current_operating_asset_change", "change(act - che) / lag(at)"},
    {"current_operating_liability_change", "change(lct - dlc) / lag(at)"},
    {"noncurrent_operating_liability_change", "change(lt - lct - dltt) / lag(at)"},
    {"financial_liability_change", "change(debt + pstk) / lag(at)"},
    {"book_equity_change", "change(be) / lag(at)"},
});

constexpr auto kSoundness = std::to_array<Ratio>({
    {"inventory_share", "invt / act"},
    {"receivables_share", "rect / act"},
    {"free_cash_flow_share", "(oancf - capx) / oancf"},
    {"cash_flow_to_current_liabilities", "oancf / lct"},
    {"cash_flow_to_liabilities", "oancf / lt"},
    {"cash_to_liabilities", "che / lt"},
    {"short_debt_share", "dlc / debt"},
    {"ebitda_to_current_liabilities", "ebitda / lct"},
    {"current_liability_share", "lct / lt"},
    {"debt_to_ebitda", "debt / ebitda"},
    {"ebitda_to_debt", "ebitda / debt"},
    {"long_debt_to_book_equity", "dltt / be"},
    {"interest_to_long_debt", "xint / dltt"},
    {"interest_to_debt", "xint / debt"},
    {"long_debt_share", "dltt / lt"},
    {"liabilities_to_plant", "lt / ppent"},
    {"cash_earnings_to_assets", "(oancf - ib) / at"},
});

constexpr auto kLiquidity = std::to_array<Ratio>({
    {"current_ratio", "act / lct"},
    {"quick_ratio", "(act - invt) / lct"},
    {"current_ratio_growth", "growth(act / lct)"},
    {"quick_ratio_growth", "growth((act - invt) / lct)"},
    {"cash_ratio", "che / lct"},
    {"cash_to_assets", "che / at"},
    {"working_capital_to_assets", "wc / at"},
    {"working_capital_share", "wc / act"},
    {"cash_conversion_days", "365 * ((avg(invt) - avg(ap)) / cogs + avg(rect) / sale)"},
    {"asset_liquidity", "(che + 0.75 * (act - che) + 0.5 * (at - act)) / lag(at)"},
});

constexpr auto kSolvency = std::to_array<Ratio>({
    {"liabilities_to_equity", "lt / seq"},
    {"liabilities_to_assets", "lt / at"},
    {"debt_to_equity", "debt / seq"},
    {"debt_to_assets", "debt / at"},
    {"long_debt_to_assets", "dltt / at"},
    {"debt_to_capital", "(ap + debt) / (ap + debt + seq)"},
    {"noncurrent_liability_share", "(lt - lct) / lt"},
    {"interest_cover", "ebit / xint"},
    {"interest_cover_after_tax", "(ib + xint) / xint"},
    {"cash_profit_to_liabilities", "(ib + dp) / avg(lt)"},
    {"tangibility", "(che + 0.715 * rect + 0.547 * invt + 0.535 * ppent) / at"},
});

constexpr auto kCapitalisation = std::to_array<Ratio>({
    {"capitalisation_ratio", "dltt / (dltt + seq)"},
    {"equity_to_invested_capital", "ceq / icapt"},
    {"long_debt_to_invested_capital", "dltt / icapt"},
    {"debt_to_invested_capital", "debt / icapt"},
    {"noncurrent_gearing", "(lt - lct) / (lt - lct + teq)"},
    {"minority_share", "mibt / teq"},
    {"payout_ratio", "dv / ib"},
    {"retention_ratio", "1 - dv / group_profit"},
});

// roe = net_margin * asset_turnover * equity_multiplier, and net_margin = tax_burden * interest_burden *
// operating_margin. The burdens keep their signs, so that the product holds for a loss too.
constexpr auto kDuPont = std::to_array<Ratio>({
    {"equity_multiplier", "avg(at) / avg(seq)"},
    {"tax_burden", "divide(ni, pi)"},
    {"interest_burden", "divide(pi, ebit)"},
});

constexpr auto kSize = std::to_array<Ratio>({
    {"log_assets", "log(at)"},
    {"log_sales", "log(sale)"},
    {"log_book_equity", "log(be)"},
    {"log_debt", "log(debt + pstk)"},
    {"eps", "(ni - dvp) / csho"},
});

constexpr auto kMarket = std::to_array<Ratio>({
    {"earnings_yield", "ni / mve"},
    {"book_to_market", "be / mve"},
    {"sales_to_market", "sale / mve"},
    {"market_to_liabilities", "mve / lt"},
    {"market_to_assets", "mve / at"},
    // Assets at market value reflect trouble sooner than book assets do.
    {"income_to_market_assets", "ni / (mve + lt)"},
    {"ebit_to_market_assets", "ebit / (mve + lt)"},
    {"cash_to_market_assets", "che / (mve + lt)"},
    {"current_liabilities_to_market_assets", "lct / (mve + lt)"},
});

// What a missing quotient would otherwise hide.
constexpr auto kFlags = std::to_array<Ratio>({
    {"negative_equity", "seq < 0"},
    {"thin_equity", "seq < 0.01 * at"},
    {"negative_ebitda", "ebitda < 0"},
    {"loss_making", "ni < 0"},
    {"no_debt", "debt == 0"},
    {"no_interest", "xint <= 0"},
});

constexpr auto kGroups = std::to_array<RatioGroup>({
    {"profitability", kProfitability},
    {"efficiency", kEfficiency},
    {"growth", kGrowth},
    {"soundness", kSoundness},
    {"liquidity", kLiquidity},
    {"solvency", kSolvency},
    {"capitalisation", kCapitalisation},
    {"DuPont", kDuPont},
    {"size", kSize},
    {"market", kMarket},
    {"flag", kFlags},
});

}  // namespace

std::span<const RatioGroup> ratio_library() { return kGroups; }

}  // namespace ledgerwood
