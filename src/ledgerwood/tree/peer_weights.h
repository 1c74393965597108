// A boosted prediction as a weighted sum of the training targets (Geertsema and Lu, 2023).
//
// Under squared loss a leaf is a shrunken mean of residuals, so with the splits fixed a prediction is linear in the
// targets. Its weights follow from one pass over the trees, last to first: each row gains
//   learning_rate * ([it shares the leaf of the row being predicted] - the weight in its leaf so far) / (rows + l2),
// and at the end all rows share equally what is lacking from a sum of 1. Weights may be negative.
//
// Rows that share their leaves in a few successive trees gain the same from them, so those trees work on such cells
// and touch each row once between them. Rows being predicted take a vector lane each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ledgerwood/base/context.h"
#include "ledgerwood/tree/tree.h"

namespace ledgerwood {

// Trees that began at the mean and minimised squared loss on every training row, with no other penalty than this.
struct AveragingTrees {
  Ensemble ensemble;
  double learning_rate = 0;
  double l2 = 0;
};

// A few successive trees. Their nodes are numbered in one run.
struct LeafGroup {
  std::size_t first_tree = 0;
  std::vector<std::uint32_t> first_node;  // of each tree, and then the end
  std::vector<std::uint32_t> cell_of_row;
  std::vector<double> cell_rows;
  std::vector<std::vector<std::uint32_t>> leaf_of_cell;  // for each tree
  std::vector<double> node_rate;                         // learning_rate / (rows + l2)
};

class PeerWeights {
 public:
  // Single precision is twice as fast, and good to about seven decimals.
  enum class Precision : std::uint8_t { single, full };
  // As many rows as this are weighed for the price of one.
  static constexpr std::size_t kAtOnce = 16;

  // `training` holds the rows that the trees were fitted to.
  PeerWeights(AveragingTrees trees, Features training, const Context& context);

  // For each of the rows, a weight for every training row.
  std::vector<std::vector<double>> of(Features features, std::span<const Row> rows, Precision precision) const;

 private:
  AveragingTrees trees_;
  std::vector<LeafGroup> groups_;
  std::size_t rows_;
};

}  // namespace ledgerwood
