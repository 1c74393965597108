#include "ledgerwood/analysis/efficiency/productivity.h"

#include <fmt/format.h>

#include <algorithm>

#include "ledgerwood/analysis/row_keys.h"
#include "ledgerwood/base/text.h"

namespace ledgerwood {
namespace {

std::vector<FiveFactors> as_factors(const std::vector<MalmquistIndex>& indices) {
  std::vector<FiveFactors> factors;
  factors.reserve(indices.size());
  for (const MalmquistIndex& step : indices) {
    factors.push_back(std::isnan(step.index * step.pure)
                          ? FiveFactors()
                          : FiveFactors{step.index, 1, step.pure, step.scale, 1, step.shift, step.score, step.score});
  }
  return factors;
}

void report_gaps(const Banks& banks, const Context& context) {
  const Panel& panel = banks.panel();
  Rows after_gap = take(banks.accounts.row, rows_where(banks.rows(), [&](Row row) {
                          return row > 0 && panel.firm[row] == panel.firm[row - 1] &&
                                 panel.period[row] - panel.period[row - 1] != banks.schema.stride;
                        }));
  if (after_gap.empty()) return;
  std::ranges::sort(after_gap);
  context.notice(fmt::format("There is no productivity index for {} ({}): the bank is absent in the period before.",
                             counted(after_gap.size(), "row"), row_list(after_gap)));
}

// Why a step has no index, where one of its rows is at fault.
std::string step_fault(const UnitSet& units, PeriodStep step, const DeaMethod& method) {
  if (const std::string_view fault = fault_in(units, step.after, method); !fault.empty()) return std::string(fault);
  const std::string_view fault = fault_in(units, step.before, method);
  return fault.empty() ? "" : fmt::format("in the period before, {}", fault);
}

}  // namespace

// What a period takes over is among its inputs, and what it hands on is among its outputs.
UnitPanel FactorRule::panel_of(const Banks& banks) const {
  if (!sustainable) return {banks.view(false, false), banks.period, banks.steps};
  const BankSchema& schema = banks.schema;
  UnitSet full{schema.inputs + schema.carries, banks.figures.outputs, banks.figures.bads};
  for (Row row = 0; row < banks.rows(); ++row) {
    full.values.append_range(banks.figures[row].first(schema.inputs));
    full.values.insert(full.values.end(), schema.carries, kMissing);
    full.values.append_range(banks.figures[row].subspan(schema.inputs));
  }
  for (const auto [before, after] : banks.steps)
    std::copy_n(&banks.figures[before][schema.inputs] + schema.outputs, schema.carries, &full[after][schema.inputs]);
  return {std::move(full), banks.period, banks.steps};
}

std::vector<FiveFactors> FactorRule::factors(const UnitPanel& panel, const BankSchema& schema,
                                             const Context& context) const {
  return sustainable ? five_factors(panel, schema.inputs, schema.outputs, base, context)
                     : as_factors(malmquist_indices(panel, {.orientation = orientation}, base, context));
}

Rows FactorRule::frontier_rows(const UnitPanel& panel, const BankSchema& schema, const Context& context) const {
  if (!sustainable) return period_frames(panel, {.orientation = orientation}, context);
  Rows rows = period_frames(panel, kFactorMethod, context);
  rows.append_range(period_frames({plain_view(panel.units, schema.inputs, schema.outputs), panel.period},
                                  {DeaMeasure::sbm, ReturnsToScale::vrs, Orientation::none}, context));
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

Productivity measure_productivity(const Banks& banks, const LevelOptions& options, IndexBase base,
                                  const Context& context) {
  report_gaps(banks, context);
  const bool bad_link = std::ranges::contains(options.link_kinds(), LinkKind::bad);
  if (bad_link) context.notice("The five factors need carry-overs of which more is better, so they are left out.");
  const bool sustainable = !bad_link && banks.schema.carries + banks.schema.bads() > 0;
  const FactorRule rule{sustainable, sustainable ? base : IndexBase::adjacent,
                        options.orientation == LevelOptions::Aim::output ? Orientation::output : Orientation::input};
  const DeaMethod radial{.orientation = rule.orientation};
  const UnitPanel plain = FactorRule().panel_of(banks);
  Productivity found{rule, rule.panel_of(banks), malmquist_indices(plain, radial, IndexBase::adjacent, context),
                     global_malmquist(plain, radial, context)};
  if (banks.figures.bads > 0)
    found.luenberger = luenberger_indices({banks.view(false, true), banks.period, banks.steps}, context);
  if (options.bootstrap.draws > 0)
    found.intervals = bootstrap_malmquist(plain, rule.orientation, options.bootstrap, context);
  found.factors = sustainable ? rule.factors(found.panel, banks.schema, context) : as_factors(found.malmquist);
  return found;
}

Table productivity_table(const Banks& banks, const Productivity& productivity) {
  const UnitSet plain = banks.view(false, false);
  const DeaMethod radial{.orientation = productivity.rule.orientation};
  Rows rows;
  std::vector<std::string_view> statuses;
  std::vector<std::string> reasons;
  for (const auto [step, index, factors] : std::views::zip(banks.steps, productivity.malmquist, productivity.factors)) {
    const bool first = rows.empty() || rows.back() != step.before;
    rows.push_back(step.after);
    std::string reason = step_fault(plain, step, radial);
    statuses.push_back(status_name(!std::isnan(index.index) ? SolveStatus::optimal
                                   : reason.empty()         ? SolveStatus::infeasible
                                                            : SolveStatus::invalid));
    if (reason.empty() && std::isnan(factors.dstfp) && productivity.rule.sustainable) {
      reason = first && banks.schema.carries > 0 ? "the five factors need the carry-over of two periods before"
                                                 : step_fault(productivity.panel.units, step, kFactorMethod);
    }
    if (reason.empty() && std::isnan(index.index * factors.dstfp))
      reason = "no mix of the other period's banks is comparable with it";
    reasons.push_back(std::move(reason));
  }
  Table table{.columns = banks.keys(rows)};
  std::vector<Column>& columns = table.columns;
  columns.push_back(column_from("malmquist", productivity.malmquist, &MalmquistIndex::index));
  if (productivity.rule.sustainable) {
    columns.push_back(column_from("dstfp", productivity.factors, &FiveFactors::dstfp));
    for (const FactorName& factor : kFactors)
      columns.push_back(column_from(factor.column, productivity.factors, factor.field));
    columns.push_back(column_from("plain_score", productivity.factors, &FiveFactors::plain_score));
    columns.push_back(column_from("sustainable_score", productivity.factors, &FiveFactors::full_score));
  }
  columns.push_back(column_from("efficiency_change", productivity.malmquist, &MalmquistIndex::catch_up));
  columns.push_back(column_from("technical_change", productivity.malmquist, &MalmquistIndex::shift));
  columns.push_back(column_from("pure_efficiency_change", productivity.malmquist, &MalmquistIndex::pure));
  columns.push_back(column_from("scale_change", productivity.malmquist, &MalmquistIndex::scale));
  columns.push_back(Column::of_numbers("global_malmquist", productivity.global));
  if (!productivity.luenberger.empty()) columns.push_back(Column::of_numbers("luenberger", productivity.luenberger));
  if (!productivity.intervals.empty()) {
    columns.push_back(column_from("malmquist_corrected", productivity.intervals, &BootstrapEstimate::corrected));
    columns.push_back(column_from("malmquist_lower", productivity.intervals, &BootstrapEstimate::lower));
    columns.push_back(column_from("malmquist_upper", productivity.intervals, &BootstrapEstimate::upper));
  }
  columns.push_back(Column::of_views("status", statuses));
  columns.push_back(Column::of_text("reason", reasons));
  return table;
}

std::vector<Rows> steps_by_period(const Banks& banks) {
  const auto period_ended = [&](PeriodStep step) { return banks.period[step.after]; };
  return rows_by_period(std::vector(std::from_range, banks.steps | std::views::transform(period_ended)));
}

}  // namespace ledgerwood
