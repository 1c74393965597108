// The groups of rows by which a report breaks down its errors.
#pragma once

#include "ledgerwood/analysis/accounts.h"

namespace ledgerwood {

struct RowSegment {
  std::string group;  // "year", "industry", "size" or "profit"
  std::string name;
  Rows rows;
};

// Each group's segments in order, as far as the accounts allow. `judged` is sorted.
std::vector<RowSegment> segments_of(const Accounts& accounts, const Rows& judged);

}  // namespace ledgerwood
