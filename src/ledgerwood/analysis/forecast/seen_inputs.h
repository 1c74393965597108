// Narrows the inputs to what the training rows can teach, so that later periods cannot even choose a model's columns.
#pragma once

#include "ledgerwood/analysis/supervised/schema.h"
#include "ledgerwood/model/model.h"

namespace ledgerwood {

// Drops an input that is constant, comes from a constant, or repeats an earlier one. A category that no training row
// has counts as missing.
Preparation keep_seen_inputs(const Schema& schema);
TransformPtr load_seen_inputs(const Json& saved);

}  // namespace ledgerwood
