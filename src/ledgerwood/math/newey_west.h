// The mean of a series whose values may be correlated with their neighbours (Newey and West, 1987).
#pragma once

#include <span>

#include "ledgerwood/base/rows.h"

namespace ledgerwood {

// With fewer than three values, only the mean is known.
struct SeriesMean {
  double mean = kMissing;
  double standard_error = kMissing;
  double t = kMissing;
  double p_value = kMissing;  // two-sided, from Student's distribution
  int lags = 0;
};

// Bartlett's weights, over floor(4 * (n / 100)^(2/9)) lags, with the factor n / (n - 1).
SeriesMean newey_west_mean(std::span<const double> series);

}  // namespace ledgerwood
