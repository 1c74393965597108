// What a valuation learns from beyond the ratio library. Each comes from a row and its firm's earlier ones alone.
#pragma once

#include "ledgerwood/accounting/figures.h"
#include "ledgerwood/model/dataset.h"

namespace ledgerwood {

// Always the same inputs, which are blank where the accounts lack an item or the history. `shares` are counts by row,
// of which only the growth is used.
std::vector<Input> track_record(const Figures& figures, const Panel& panel, const std::vector<double>& shares,
                                const Context& context);

}  // namespace ledgerwood
