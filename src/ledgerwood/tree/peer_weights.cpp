#include "ledgerwood/tree/peer_weights.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "ledgerwood/base/large_vector.h"
#include "ledgerwood/tree/scorer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ledgerwood/tree/peer_weights.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ledgerwood::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Every array holds a vector for each row, cell or node, with a lane for each row being predicted.
template <class Real>
class Recursion {
  using Tag = hn::CappedTag<Real, PeerWeights::kAtOnce>;

 public:
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());

  explicit Recursion(std::size_t rows) : rows_(rows), weights_(rows * kLanes) {}

  // `leaves` has the node that each lane reaches in each tree.
  void run(std::span<const LeafGroup> groups, std::span<const std::vector<int>> leaves,
           std::span<std::vector<double>> out) {
    const LeafGroup* later = nullptr;
    for (const LeafGroup& group : groups | std::views::reverse) {
      sums_.assign(group.cell_rows.size() * kLanes, 0);
      if (later != nullptr) pass_on(*later, group);
      step_through(group, leaves);
      later = &group;
    }
    std::array<double, kLanes> totals{};
    for (std::vector<double>& weights : out) weights.resize(rows_);
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t lane = 0; lane < out.size(); ++lane) {
        const Real gain = later == nullptr ? 0 : gains_[later->cell_of_row[row] * kLanes + lane];
        totals[lane] += out[lane][row] = weights_[row * kLanes + lane] + gain;
      }
    }
    for (std::size_t lane = 0; lane < out.size(); ++lane) {
      const double share = (1 - totals[lane]) / static_cast<double>(rows_);
      for (double& weight : out[lane]) weight += share;
    }
  }

 private:
  static HWY_INLINE auto at(const Real* values, std::size_t place) { return hn::Load(Tag(), values + place * kLanes); }
  static HWY_INLINE auto add(Real* values, std::size_t place, hn::Vec<Tag> amount) {
    const auto sum = hn::Add(at(values, place), amount);
    hn::Store(sum, Tag(), values + place * kLanes);
    return sum;
  }

  // Gives each row what its cell gained in one group, and sums the rows by their cells in the next.
  void pass_on(const LeafGroup& done, const LeafGroup& next) {
    const std::uint32_t* from = done.cell_of_row.data();
    const std::uint32_t* to = next.cell_of_row.data();
    const Real* gains = gains_.data();
    Real* weights = weights_.data();
    Real* sums = sums_.data();
    for (std::size_t row = 0, rows = rows_; row < rows; ++row)
      add(sums, to[row], add(weights, row, at(gains, from[row])));
  }

  void step_through(const LeafGroup& group, std::span<const std::vector<int>> leaves) {
    const std::size_t cells = group.cell_rows.size();
    const std::size_t trees = group.leaf_of_cell.size();
    gains_.assign(cells * kLanes, 0);
    nodes_.assign(group.node_rate.size() * kLanes, 0);
    const double* cell_rows = group.cell_rows.data();
    const Real* sums = sums_.data();
    Real* gains = gains_.data();
    Real* nodes = nodes_.data();
    const std::uint32_t* leaf = group.leaf_of_cell.back().data();
    for (std::size_t cell = 0; cell < cells; ++cell) add(nodes, leaf[cell], at(sums, cell));
    for (std::size_t t = trees; t-- > 0;) {
      // The tree's nodes turn from the weight in each leaf to what each of its rows gains.
      for (std::size_t lane = 0; lane < leaves.size(); ++lane)
        nodes[(group.first_node[t] + leaves[lane][group.first_tree + t]) * kLanes + lane] -= 1;
      for (std::size_t node = group.first_node[t]; node < group.first_node[t + 1]; ++node) {
        const auto rate = hn::Set(Tag(), static_cast<Real>(-group.node_rate[node]));
        hn::Store(hn::Mul(at(nodes, node), rate), Tag(), nodes + node * kLanes);
      }
      leaf = group.leaf_of_cell[t].data();
      if (t == 0) break;
      const std::uint32_t* earlier = group.leaf_of_cell[t - 1].data();
      for (std::size_t cell = 0; cell < cells; ++cell) {
        const auto gain = add(gains, cell, at(nodes, leaf[cell]));
        add(nodes, earlier[cell], hn::MulAdd(gain, hn::Set(Tag(), static_cast<Real>(cell_rows[cell])), at(sums, cell)));
      }
    }
    for (std::size_t cell = 0; cell < cells; ++cell) add(gains, cell, at(nodes, leaf[cell]));
  }

  std::size_t rows_;
  LargeVector<Real> weights_;
  LargeVector<Real> sums_;   // of the weights in each cell, as the group began
  LargeVector<Real> gains_;  // of each row of a cell, within the group
  LargeVector<Real> nodes_;
};

template <class Real>
void weigh_in_lanes(std::span<const LeafGroup> groups, std::size_t rows, std::span<const std::vector<int>> leaves,
                    std::span<std::vector<double>> out) {
  for (std::size_t first = 0; first < out.size(); first += Recursion<Real>::kLanes) {
    const std::size_t count = std::min(Recursion<Real>::kLanes, out.size() - first);
    Recursion<Real>(rows).run(groups, leaves.subspan(first, count), out.subspan(first, count));
  }
}

void weigh_peers(std::span<const LeafGroup> groups, std::size_t rows, std::span<const std::vector<int>> leaves,
                 bool single, std::span<std::vector<double>> out) {
  (single ? weigh_in_lanes<float> : weigh_in_lanes<double>)(groups, rows, leaves, out);
}

}  // namespace ledgerwood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ledgerwood {
namespace {

HWY_EXPORT(weigh_peers);

// A group takes trees until it has this many possible cells a row. Most stay empty.
constexpr std::size_t kPossibleCells = 4;

std::size_t leaf_count(const Tree& tree) { return (tree.nodes.size() + 1) / 2; }

// The trees with each group as an output, whose score spells a row's leaves as the digits of one number.
struct Spelling {
  Spelling(const Ensemble& ensemble, std::size_t rows) : trees{ensemble.inputs, {}, ensemble.trees} {
    for (std::size_t t = 0; t < trees.trees.size(); ++t) {
      Tree& tree = trees.trees[t];
      if (possible.empty() || possible.back() * leaf_count(tree) > kPossibleCells * rows) {
        first_tree.push_back(t);
        possible.push_back(1);
        trees.base.push_back(0);
      }
      tree.output = trees.outputs() - 1;
      Rows& own = leaves.emplace_back(rows_where(tree.nodes.size(), [&](Row at) { return tree.nodes[at].is_leaf(); }));
      for (std::size_t digit = 0; digit < own.size(); ++digit)
        tree.values[own[digit]] = static_cast<double>(digit * possible.back());
      possible.back() *= own.size();
    }
    first_tree.push_back(trees.trees.size());
  }

  Ensemble trees;
  std::vector<Rows> leaves;             // of each tree
  std::vector<std::size_t> first_tree;  // of each group, and then the end
  std::vector<std::size_t> possible;    // cells in each group
};

LeafGroup group_of(const AveragingTrees& fitted, const Spelling& spelling, std::size_t g,
                   std::span<const double> keys) {
  LeafGroup group{spelling.first_tree[g], {0}, Rows(keys.size())};
  constexpr auto kEmpty = static_cast<Row>(-1);
  Rows cell_of_key(spelling.possible[g], kEmpty);
  std::vector<std::size_t> digits;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const auto key = static_cast<std::size_t>(keys[row]);
    if (cell_of_key[key] == kEmpty) {
      cell_of_key[key] = digits.size();
      digits.push_back(key);
      group.cell_rows.push_back(0);
    }
    ++group.cell_rows[group.cell_of_row[row] = cell_of_key[key]];
  }
  for (std::size_t t = group.first_tree; t < spelling.first_tree[g + 1]; ++t) {
    const Rows& leaves = spelling.leaves[t];
    group.node_rate.resize(group.node_rate.size() + fitted.ensemble.trees[t].nodes.size());
    Rows& leaf_of_cell = group.leaf_of_cell.emplace_back(digits.size());
    for (std::size_t cell = 0; cell < digits.size(); ++cell) {
      leaf_of_cell[cell] = group.first_node.back() + leaves[digits[cell] % leaves.size()];
      digits[cell] /= leaves.size();
      group.node_rate[leaf_of_cell[cell]] += group.cell_rows[cell];
    }
    group.first_node.push_back(group.node_rate.size());
  }
  for (double& rate : group.node_rate) rate = rate > 0 ? fitted.learning_rate / (rate + fitted.l2) : 0;
  return group;
}

}  // namespace

PeerWeights::PeerWeights(AveragingTrees trees, Features training, const Context& context)
    : trees_(std::move(trees)), rows_(training.front().values.size()) {
  const Spelling spelling(trees_.ensemble, rows_);
  const std::vector<double> keys = Scorer(spelling.trees).score(training, rows_, context);
  groups_.resize(spelling.possible.size());
  context.parallel_for(groups_.size(), [&](std::size_t g) {
    groups_[g] = group_of(trees_, spelling, g, std::span(keys).subspan(g * rows_, rows_));
  });
}

std::vector<std::vector<double>> PeerWeights::of(Features features, std::span<const Row> rows,
                                                 Precision precision) const {
  std::vector<std::vector<int>> leaves(rows.size());
  for (const Tree& tree : trees_.ensemble.trees) {
    for (std::size_t i = 0; i < rows.size(); ++i) leaves[i].push_back(tree.leaf_of(features, rows[i]));
  }
  std::vector<std::vector<double>> weights(rows.size());
  HWY_DYNAMIC_DISPATCH(weigh_peers)(groups_, rows_, leaves, precision == Precision::single, weights);
  return weights;
}

}  // namespace ledgerwood
#endif
