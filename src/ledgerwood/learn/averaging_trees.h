// Tells the models whose predictions are weighted sums of their training targets.
#pragma once

#include <optional>

#include "ledgerwood/model/model.h"
#include "ledgerwood/tree/peer_weights.h"

namespace ledgerwood {

// Nothing unless the model is a booster of that kind, on the inputs as they were given.
std::optional<AveragingTrees> averaging_trees(const Model& model);

}  // namespace ledgerwood
