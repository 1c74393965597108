// The subject as it would stand on another measure of earnings.
//
// One-off items and accruals do not last, so net income moves toward core earnings, cash flow and its own past. Trees
// find such a gap slowly from the two sides of it.
#pragma once

#include "ledgerwood/model/dataset.h"

namespace ledgerwood {

// Whether the subject has the sign of net income in nearly every row, as a return, a margin or earnings a share does.
bool follows_earnings(const Inputs& inputs, const Input& subject);

// One input for each measure that the inputs hold.
std::vector<Input> on_other_earnings(const Inputs& inputs, const Input& subject);

}  // namespace ledgerwood
