// How near the fair values came to the market's, in all and by segment.
#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "ledgerwood/analysis/supervised/segments.h"
#include "ledgerwood/analysis/value/parts.h"
#include "ledgerwood/math/statistics.h"

namespace ledgerwood {
namespace {

constexpr int kValueDraws = 500;
constexpr double kNearEnough = 0.15;
// A fair value of nothing has no logarithm.
constexpr double kLeastShareOfMarket = 0.01;

ValueAccuracy accuracy_of(const std::vector<double>& values, const std::vector<double>& market, const Rows& rows,
                          const std::vector<std::int32_t>& firms, int draws, const Context& context) {
  std::vector<double> shares = take(values, rows);
  std::ranges::transform(shares, take(market, rows), shares.begin(), std::divides());
  const auto near = std::ranges::count_if(shares, [](double share) { return std::abs(share - 1) <= kNearEnough; });
  return {Errors(shares, std::vector(rows.size(), 1.0), take(firms, rows), all_rows(rows.size()), context, draws),
          static_cast<double>(near) / static_cast<double>(rows.size())};
}

template <class Fitted, class Actual>
double r_squared_of(const Rows& rows, Fitted fitted, Actual actual) {
  std::vector<double> outcomes;
  double squares = 0;
  for (const Row row : rows) {
    if (!std::isfinite(actual(row))) continue;
    outcomes.push_back(actual(row));
    squares += std::pow(fitted(row) - outcomes.back(), 2);
  }
  const auto count = static_cast<double>(outcomes.size());
  return outcomes.size() < 2 ? kMissing : 1 - squares / count / std::pow(standardise(outcomes).second, 2);
}

void judge_method(ValueMethod& method, const ValueRun& run, const std::vector<double>& market, const Context& context) {
  const Valuation& valuation = method.valuation;
  const std::vector<std::int32_t>& firms = run.rows.data.firm;
  const auto valued = [&](const std::vector<double>& values) {
    return Rows(std::from_range, run.judged | std::views::filter([&](Row row) { return !std::isnan(values[row]); }));
  };
  const Rows judged = valued(valuation.fair);
  method.accuracy = accuracy_of(valuation.fair, market, judged, firms, kValueDraws, context);
  method.accuracy.r_squared = r_squared_of(
      judged, [&](Row row) { return std::log(std::max(valuation.fair[row], kLeastShareOfMarket * market[row])); },
      [&](Row row) { return std::log(market[row]); });
  for (const auto& [basis, logs] : std::views::zip(run.rows.bases, valuation.logs)) {
    std::vector<double> values(logs.size());
    for (Row row = 0; row < values.size(); ++row) values[row] = basis.equity(row, logs[row]);
    const Rows rows = valued(values);
    method.by_multiple.push_back(accuracy_of(values, market, rows, firms, 0, context));
    method.by_multiple.back().r_squared = r_squared_of(
        rows, [&](Row row) { return logs[row]; }, [&](Row row) { return basis.log_multiple(row, market[row]); });
  }
  if (run.rows.bases.size() == 1) method.accuracy.r_squared = method.by_multiple.front().r_squared;
}

}  // namespace

void judge_values(ValueRun& run, const std::vector<double>& market, const Context& context) {
  run.judged = rows_where(
      market.size(), [&](Row row) { return !std::isnan(run.rows.data.target[row] + run.model.valuation.fair[row]); });
  std::vector<ValueMethod*> methods{&run.model};
  for (auto* others : {&run.baselines, &run.leaderboard}) {
    for (ValueMethod& other : *others) methods.push_back(&other);
  }
  context.parallel_for(methods.size(), [&](std::size_t i) { judge_method(*methods[i], run, market, context); });
}

void judge_intervals_and_segments(ValueResult& result, const Context& context) {
  const ValueRun& run = result.run;
  const auto& [lower, upper] = run.model.valuation.band;
  result.coverage = coverage_of(lower, upper, result.market, run.judged);
  const auto usual = [&](const std::vector<double>& ends) {
    std::vector<double> shares = take(ends, run.judged);
    std::ranges::transform(shares, take(run.model.valuation.fair, run.judged), shares.begin(), std::divides());
    return quantile(present_values(std::move(shares)), 0.5);
  };
  result.usual_band = {usual(lower), usual(upper)};

  std::vector<RowSegment> segments = segments_of(result.study.accounts, run.judged);
  if (const Figure* equity = result.study.accounts.figures.find("be")) {
    const Rows negative(std::from_range,
                        run.judged | std::views::filter([&](Row row) { return equity->column.numbers[row] <= 0; }));
    if (!negative.empty()) segments.push_back({"equity", "negative book equity", negative});
  }
  // A trial's name ends with that of its fold.
  std::map<std::string, Rows> folds;
  for (const Trial& trial : run.protocol.trials) {
    if (const std::size_t at = trial.name.find("fold "); at != std::string::npos)
      std::ranges::set_intersection(trial.test, run.judged, std::back_inserter(folds[trial.name.substr(at)]));
  }
  for (auto& [name, rows] : folds) segments.push_back({"fold", name, std::move(rows)});
  result.segments.resize(segments.size());
  context.parallel_for(segments.size(), [&](std::size_t i) {
    const auto& [group, name, rows] = segments[i];
    const auto of = [&](const ValueMethod& method) {
      return accuracy_of(method.valuation.fair, result.market, rows, run.rows.data.firm, 0, context);
    };
    result.segments[i] = {group, name, of(run.model), of(run.baselines.front()),
                          coverage_of(lower, upper, result.market, rows)};
  });
}

}  // namespace ledgerwood
