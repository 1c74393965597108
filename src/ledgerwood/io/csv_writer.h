// CSV as Excel opens it: UTF-8 with a byte-order mark, and an apostrophe before text that would run as a formula.
#pragma once

#include <ostream>

#include "ledgerwood/base/context.h"
#include "ledgerwood/table/table.h"

namespace ledgerwood {

void write_csv(const Table& table, std::ostream& out, const Context& context);
// Without the header.
void write_csv_rows(const Table& table, std::ostream& out, const Context& context);

}  // namespace ledgerwood
