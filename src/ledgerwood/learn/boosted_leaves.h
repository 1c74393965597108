// The values of a boosted tree's leaves, in double precision from the rows themselves.
#pragma once

#include "ledgerwood/learn/loss.h"
#include "ledgerwood/tree/grower.h"

namespace ledgerwood {

struct BoostingRound {
  const Dataset& data;
  const Loss& loss;
  const GrowthOptions& growth;
  std::span<const Gradient> gradients;
  std::span<double> scores;  // of the tree's output
  double learning_rate;
  bool adaptive_step;
};

// Sets every node's value and cover, and adds the tree to the scores of all training rows.
void settle_leaves(GrownTree& grown, const BoostingRound& round, const Context& context);

}  // namespace ledgerwood
