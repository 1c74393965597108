// The free disposal hull (Deprins, Simar and Tulkens, 1984): a unit is compared with single real units, never a mix.
#pragma once

#include "ledgerwood/frontier/envelopment.h"

namespace ledgerwood {

// Those of the rows that no other matches or betters in every figure. Of equal units, the first is kept.
Rows undominated(const UnitSet& units, Rows rows);

UnitScore score_by_free_disposal(const Technology& technology, std::span<const double> unit, std::size_t excluded);

}  // namespace ledgerwood
