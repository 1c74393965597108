// The subject as it would stand on another measure of earnings.
//
// One-off items and accruals do not last, so net income moves toward core earnings, cash flow and its own past. Trees
// find such a gap slowly from the two sides of it.
#pragma once

#include <array>
#include <string_view>

#include "ledgerwood/model/dataset.h"

namespace ledgerwood {

// Each measure is a library ratio over closing assets, so that the assets cancel.
inline constexpr std::string_view kNetIncome = "roa_closing";

struct EarningsMeasure {
  std::string_view ratio;
  std::string_view title;
  bool before_tax = false;
};
inline constexpr auto kEarningsMeasures = std::to_array<EarningsMeasure>({
    {"core_earnings_to_assets", "core earnings", true},
    {"usual_core_earnings_to_assets", "usual core earnings", true},
    {"ebit_to_assets", "operating profit", true},
    {"cash_flow_to_assets", "cash flow"},
    {"last_earnings_to_assets", "last year's earnings"},
    {"usual_earnings_to_assets", "usual earnings"},
});

// A round figure is enough: it only keeps tax from passing for a gap.
inline constexpr float kKeptAfterTax = 0.75F;

// Whether the subject has the sign of net income in nearly every row, as a return, a margin or earnings a share does.
bool follows_earnings(const Inputs& inputs, const Input& subject);

// One input for each measure that the inputs hold.
std::vector<Input> on_other_earnings(const Inputs& inputs, const Input& subject);

}  // namespace ledgerwood
