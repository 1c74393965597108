// A simulated panel of banks, for `sample`. No real bank is in it.
//
// Best practice earns equity^0.4 * staff expense^0.55, and gains 2% a year. Each bank follows one of four strategies,
// which moves its efficiency, its deposits and its bad loans.
#pragma once

#include "ledgerwood/base/random.h"
#include "ledgerwood/table/table.h"

namespace ledgerwood {

// A tenth of the banks open late.
Table simulate_banks(int banks, int first_year, int last_year, Random random);

}  // namespace ledgerwood
