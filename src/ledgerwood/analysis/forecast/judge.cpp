// How the forecasts fared, in all and by segment.
#include <algorithm>
#include <cmath>

#include "ledgerwood/analysis/forecast/parts.h"
#include "ledgerwood/analysis/supervised/segments.h"
#include "ledgerwood/math/statistics.h"

namespace ledgerwood {
namespace {

constexpr int kSegmentDraws = 200;

double median_width(const PredictionBand& band, const Rows& rows) {
  std::vector<double> widths = take(band.upper, rows);
  std::ranges::transform(widths, take(band.lower, rows), widths.begin(), std::minus());
  return quantile(std::move(widths), 0.5);
}

}  // namespace

void judge_forecasts(const ForecastResult& result, HorizonResult& horizon, const Context& context) {
  const Panel& panel = result.study.accounts.panel;
  const std::vector<std::int32_t>& firms = result.study.data.firm;
  const auto& [prediction, actual, band] = horizon.forecasts;
  const std::vector<double> clipped_actual = result.range.clip(actual);
  const auto accuracy_of = [&](const std::vector<double>& predicted) {
    return Accuracy{Errors(predicted, actual, firms, horizon.judged, context),
                    Errors(result.range.clip(predicted), clipped_actual, firms, horizon.judged, context)};
  };
  horizon.accuracy = accuracy_of(prediction);
  for (auto* others : {&horizon.baselines, &horizon.leaderboard}) {
    for (Alternative& other : *others) other.accuracy = accuracy_of(other.prediction);
  }
  // A model that was trained on clipped outcomes promises to cover only those.
  const std::vector<double>& covered = result.options.train_clipped ? clipped_actual : actual;
  horizon.coverage = coverage_of(band.lower, band.upper, covered, horizon.judged);
  horizon.median_width = median_width(band, horizon.judged);

  // The latest year of a file is often incomplete, so a forecast is due only once that year has passed it.
  const std::int32_t due = std::ranges::max(panel.period) - panel.periods_a_year * (horizon.months + 12) / 12;
  horizon.vanished = rows_where(actual.size(), [&](Row row) {
                       return !std::isnan(prediction[row]) && std::isnan(actual[row]) && panel.period[row] <= due;
                     }).size();

  const std::vector<double> clipped = result.range.clip(prediction);
  const std::vector<double> clipped_last = result.range.clip(horizon.baselines.front().prediction);
  const auto segments = segments_of(result.study.accounts, horizon.judged);
  horizon.segments.resize(segments.size());
  context.parallel_for(segments.size(), [&](std::size_t i) {
    const auto& [group, name, rows] = segments[i];
    horizon.segments[i] = {group,
                           name,
                           Errors(clipped, clipped_actual, firms, rows, context, kSegmentDraws),
                           Errors(clipped_last, clipped_actual, firms, rows, context, kSegmentDraws),
                           coverage_of(band.lower, band.upper, covered, rows),
                           median_width(band, rows)};
  });
}

}  // namespace ledgerwood
