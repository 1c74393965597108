#include "ledgerwood/learn/boosted_leaves.h"

namespace ledgerwood {
namespace {

GradientSum sum_gradients(std::span<const Row> rows, const Gradient* gradients) {
  // Two running sums, so that each addition need not wait for the last.
  GradientSum even;
  GradientSum odd;
  for (std::size_t i = 0; i + 1 < rows.size(); i += 2) {
    even += {gradients[rows[i]].slope, gradients[rows[i]].hessian};
    odd += {gradients[rows[i + 1]].slope, gradients[rows[i + 1]].hessian};
  }
  if (rows.size() % 2 == 1) even += {gradients[rows.back()].slope, gradients[rows.back()].hessian};
  return even += odd;
}

void set_leaves(GrownTree& grown, const BoostingRound& round, const Context& context) {
  struct Totals {
    GradientSum gradient;
    double weight = 0;
  };
  const std::size_t leaves = grown.leaves.size();
  const std::size_t shards = grown.leaves.front().rows.size();
  std::vector<Totals> totals(shards * leaves);
  context.parallel_for(shards, [&](std::size_t shard) {
    for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
      const std::span<const Row> rows = grown.leaves[leaf].rows[shard].sampled;
      auto weight = static_cast<double>(rows.size());
      if (!round.data.weights.empty()) {
        weight = std::ranges::fold_left(rows, 0.0, [&](double sum, Row row) { return sum + round.data.weights[row]; });
      }
      totals[shard * leaves + leaf] = {sum_gradients(rows, round.gradients.data()), weight};
    }
  });
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
    GradientSum gradient;
    const int at = grown.leaves[leaf].node;
    for (std::size_t shard = 0; shard < shards; ++shard) {
      gradient += totals[shard * leaves + leaf].gradient;
      grown.tree.nodes[at].cover += totals[shard * leaves + leaf].weight;
    }
    grown.tree.values[at] = round.growth.rules.leaf_value(gradient);
  }
  if (!round.loss.refits_leaves()) return;
  context.parallel_for(leaves, [&](std::size_t leaf) {
    Rows rows;
    for (const ShardRows& shard : grown.leaves[leaf].rows) rows.append_range(shard.sampled);
    if (!rows.empty()) grown.tree.values[grown.leaves[leaf].node] = round.loss.leaf_value(rows, round.scores);
  });
}

// Under each constrained split, every value on one side is held below a middle value and every one on the other above.
void enforce_monotone(Tree& tree, const GrowthOptions& growth) {
  std::vector<Bounds> bounds(tree.nodes.size());
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    tree.values[at] = bounds[at].clamp(tree.values[at]);
    const Node& node = tree.nodes[at];
    if (node.is_leaf()) continue;
    const double middle = std::midpoint(tree.values[node.left], tree.values[node.left + 1]);
    for (const int side : {0, 1})
      bounds[node.left + side] = bounds[at].of_child(side == 0, growth.direction(node.input), middle);
  }
}

// The multiple of the tree that minimises the loss over all training rows, drawn or not: exactly for the squared loss,
// and by one Newton step for classes. Over the drawn rows alone it would be 1.
double best_multiple(const GrownTree& grown, const BoostingRound& round) {
  GradientSum along;
  for (const GrownTree::Leaf& leaf : grown.leaves) {
    GradientSum sum;
    for (const ShardRows& shard : leaf.rows) {
      sum += sum_gradients(shard.sampled, round.gradients.data());
      sum += sum_gradients(shard.left_out, round.gradients.data());
    }
    const double value = grown.tree.values[leaf.node];
    along += {sum.slope * value, sum.hessian * value * value};
  }
  double multiple = along.hessian > 0 ? -along.slope / along.hessian : 0;
  // Where classes are nearly separated the curvature vanishes, and a Newton step would overshoot without limit.
  if (round.data.classes > 0) multiple = std::clamp(multiple, -2.0, 2.0);
  return round.growth.monotone.empty() ? multiple : std::max(0.0, multiple);
}

}  // namespace

void settle_leaves(GrownTree& grown, const BoostingRound& round, const Context& context) {
  Tree& tree = grown.tree;
  tree.values.resize(tree.nodes.size());
  set_leaves(grown, round, context);
  for (std::size_t at = tree.nodes.size(); at-- > 0;) {
    Node& node = tree.nodes[at];
    if (node.is_leaf()) continue;
    node.cover = tree.nodes[node.left].cover + tree.nodes[node.left + 1].cover;
    tree.values[at] =
        std::lerp(tree.values[node.left + 1], tree.values[node.left], tree.nodes[node.left].cover / node.cover);
  }
  if (tree.nodes[0].cover == 0) tree.nodes[0].cover = 1;  // the sample drew no rows, so this is one leaf of value 0
  if (!round.growth.monotone.empty()) enforce_monotone(tree, round.growth);
  const double step = round.learning_rate * (round.adaptive_step ? best_multiple(grown, round) : 1);
  for (double& value : tree.values) value *= step;

  context.parallel_for(grown.leaves.front().rows.size(), [&](std::size_t shard) {
    double* scores = round.scores.data();
    for (const GrownTree::Leaf& leaf : grown.leaves) {
      const double value = tree.values[leaf.node];
      for (const Row row : leaf.rows[shard].sampled) scores[row] += value;
      for (const Row row : leaf.rows[shard].left_out) scores[row] += value;
    }
  });
}

}  // namespace ledgerwood
