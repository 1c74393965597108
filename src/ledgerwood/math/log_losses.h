// The logistic loss of many rows at once, as a vector kernel.
#pragma once

#include <span>

namespace ledgerwood {

// Returns the weighted sum of log_loss(), and writes each row's probability. `weights` may be empty.
double summed_log_loss(std::span<const double> log_odds, std::span<const double> outcomes,
                       std::span<const double> weights, std::span<double> probabilities);

}  // namespace ledgerwood
