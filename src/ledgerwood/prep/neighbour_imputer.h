// Fills each missing number from the nearest training rows that have it, weighted by the inverse of their distance.
// Rows are compared, and lend their values, after each number is clipped at 1% and 99% and standardised. Categories
// take no part. Where rows are dated, a training row is filled only from its own period and earlier ones.
#pragma once

#include "ledgerwood/model/model.h"

namespace ledgerwood {

inline constexpr int kMostDonors = 100;

Preparation impute_from_neighbours(int count);
TransformPtr load_neighbour_imputer(const Json& saved);

}  // namespace ledgerwood
