// How close predictions of a number come, with intervals from a bootstrap over firms.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "ledgerwood/base/json.h"
#include "ledgerwood/evaluate/bootstrap.h"

namespace ledgerwood {

enum class ErrorMetric : std::uint8_t { mean_absolute_error, median_absolute_error, rmse, r_squared, bias };
inline constexpr std::array<std::string_view, 5> kErrorMetricNames = {"mean_absolute_error", "median_absolute_error",
                                                                      "rmse", "r_squared", "bias"};

class Errors {
 public:
  Errors() = default;
  // Judges the given rows, where neither value may be NaN. `firms` may be empty.
  Errors(std::span<const double> predicted, std::span<const double> actual, std::span<const std::int32_t> firms,
         std::span<const Row> rows, const Context& context, int draws = 500);

  std::size_t rows() const { return rows_; }
  // The bias is the median of prediction less outcome.
  Estimate operator[](ErrorMetric metric) const { return draws_[std::to_underlying(metric)]; }
  // How much better this is than a rival on the same rows, judged with the same context and number of draws.
  Estimate gain_over(const Errors& rival, ErrorMetric metric) const;
  // `rows`, each metric, and `intervals`.
  Json to_json() const;

 private:
  Bootstrap draws_;
  std::size_t rows_ = 0;
};

// The share of the given rows whose outcome lies within its interval, ends included.
double coverage_of(std::span<const double> lower, std::span<const double> upper, std::span<const double> actual,
                   std::span<const Row> rows);

}  // namespace ledgerwood
