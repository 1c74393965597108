#include "ledgerwood/analysis/forecast/other_earnings.h"

#include <array>
#include <cmath>
#include <ranges>

namespace ledgerwood {

bool follows_earnings(const Inputs& inputs, const Input& subject) {
  const Input* earnings = inputs.find(kNetIncome);
  // A constrained input must not act through another.
  if (earnings == nullptr || inputs.constrained()) return false;
  std::array<std::size_t, 2> rows{};  // with a loss, and with a profit
  std::array<std::size_t, 2> alike{};
  for (const auto [value, earned] : std::views::zip(subject.view(), earnings->view())) {
    if (std::isnan(value) || std::isnan(earned)) continue;
    ++rows[earned > 0 ? 1 : 0];
    alike[earned > 0 ? 1 : 0] += (value > 0) == (earned > 0) ? 1 : 0;
  }
  return rows[0] > 0 && 5 * alike[0] >= 4 * rows[0] && 5 * alike[1] >= 4 * rows[1];
}

std::vector<Input> on_other_earnings(const Inputs& inputs, const Input& subject) {
  std::vector<Input> restated;
  const Input* earnings = inputs.find(kNetIncome);
  for (const auto& [ratio, title, before_tax] : kEarningsMeasures) {
    const Input* measure = inputs.find(ratio);
    if (earnings == nullptr || measure == nullptr) continue;
    std::vector<float> values(inputs.rows);
    for (std::size_t row = 0; row < inputs.rows; ++row) {
      const float amount = measure->view()[row];
      values[row] =
          (before_tax && amount > 0 ? kKeptAfterTax : 1) * amount * (subject.view()[row] / earnings->view()[row]);
      if (!std::isfinite(values[row])) values[row] = NAN;
    }
    restated.push_back(Input::of_numbers(std::string(title) + " over net income", std::move(values)));
  }
  return restated;
}

}  // namespace ledgerwood
