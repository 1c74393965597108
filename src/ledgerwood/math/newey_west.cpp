#include "ledgerwood/math/newey_west.h"

#include <cmath>

#include "ledgerwood/math/statistics.h"

namespace ledgerwood {

SeriesMean newey_west_mean(std::span<const double> series) {
  SeriesMean found{mean(series)};
  if (series.size() < 3) return found;
  const auto count = static_cast<double>(series.size());
  found.lags = static_cast<int>(4 * std::pow(count / 100, 2.0 / 9));
  double variation = 0;
  for (int lag = 0; lag <= found.lags; ++lag) {
    const double weight = lag == 0 ? 1 : 2 * (1 - lag / (found.lags + 1.0));
    for (std::size_t i = lag; i < series.size(); ++i)
      variation += weight * (series[i] - found.mean) * (series[i - lag] - found.mean);
  }
  if (!(variation > 0)) return found;
  found.standard_error = std::sqrt(variation / count / (count - 1));
  found.t = found.mean / found.standard_error;
  found.p_value = f_p_value(found.t * found.t, 1, count - 1);
  return found;
}

}  // namespace ledgerwood
