#include "ledgerwood/cluster/birch.h"

#include <algorithm>
#include <limits>
#include <list>
#include <map>
#include <utility>

#include "ledgerwood/cluster/ward.h"
#include "ledgerwood/math/neighbours.h"

namespace ledgerwood {
namespace {

double squared_gap(const double* a, const double* b, std::size_t dimensions) {
  double sum = 0;
  for (std::size_t d = 0; d < dimensions; ++d) sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

// Entries hold a centre and the scatter about it, rather than raw sums, which lose digits far from the origin.
class FeatureTree {
 public:
  FeatureTree(std::size_t dimensions, const BirchOptions& options)
      : dimensions_(dimensions), options_(options), nodes_(1), root_(nodes_.begin()) {}

  void add(const double* point) {
    if (!insert(root_, point)) return;
    const Place old = root_;
    root_ = nodes_.insert(nodes_.end(), {.leaf = false});
    const auto sibling = split(old);
    append_summary(*root_, old);
    append_summary(*root_, sibling);
  }

  std::vector<double> leaf_centres() const {
    std::vector<double> centres;
    for (const TreeNode& node : nodes_) {
      if (node.leaf) centres.append_range(node.centres);
    }
    return centres;
  }

 private:
  struct TreeNode;
  using Place = std::list<TreeNode>::iterator;
  struct Subcluster {
    double count = 0;
    double scatter = 0;  // kept in leaves only
    Place child;
  };
  struct TreeNode {
    bool leaf = true;
    std::vector<Subcluster> entries;
    std::vector<double> centres;
  };

  double* centre(TreeNode& node, std::size_t entry) const { return &node.centres[entry * dimensions_]; }

  void absorb(TreeNode& node, std::size_t entry, const double* point, double count) const {
    const double share = count / (node.entries[entry].count += count);
    double* own = centre(node, entry);
    for (std::size_t d = 0; d < dimensions_; ++d) own[d] += (point[d] - own[d]) * share;
  }

  void summarise(TreeNode& node, std::size_t entry, Place child) const {
    node.entries[entry] = {.child = child};
    std::fill_n(centre(node, entry), dimensions_, 0);
    for (std::size_t i = 0; i < child->entries.size(); ++i)
      absorb(node, entry, centre(*child, i), child->entries[i].count);
  }

  void append_summary(TreeNode& node, Place child) const {
    node.entries.emplace_back();
    node.centres.resize(node.entries.size() * dimensions_);
    summarise(node, node.entries.size() - 1, child);
  }

  // Returns whether the node is now too full.
  bool insert(Place node, const double* point) {
    std::size_t nearest = 0;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < node->entries.size(); ++i) {
      const double gap = squared_gap(centre(*node, i), point, dimensions_);
      nearest = gap < least ? i : nearest;
      least = std::min(least, gap);
    }
    if (!node->leaf) {
      const Place child = node->entries[nearest].child;
      if (insert(child, point)) {
        append_summary(*node, split(child));
        summarise(*node, nearest, child);
      } else {
        absorb(*node, nearest, point, 1);
      }
    } else if (!join(*node, nearest, point, least)) {
      node->entries.push_back({.count = 1});
      node->centres.append_range(std::span(point, dimensions_));
    }
    return std::ssize(node->entries) > options_.branching;
  }

  bool join(TreeNode& leaf, std::size_t entry, const double* point, double gap) const {
    if (leaf.entries.empty()) return false;
    Subcluster& subcluster = leaf.entries[entry];
    const double scatter = subcluster.scatter + gap * subcluster.count / (subcluster.count + 1);
    if (scatter / (subcluster.count + 1) > options_.threshold * options_.threshold) return false;
    subcluster.scatter = scatter;
    absorb(leaf, entry, point, 1);
    return true;
  }

  // The two entries farthest apart each gather those nearer to them. Returns the second one's new node.
  Place split(Place node) {
    TreeNode full = std::exchange(*node, {.leaf = node->leaf});
    const auto gap = [&](std::size_t a, std::size_t b) {
      return squared_gap(centre(full, a), centre(full, b), dimensions_);
    };
    std::pair<std::size_t, std::size_t> seeds(0, 1);
    double widest = 0;
    for (std::size_t a = 0; a < full.entries.size(); ++a) {
      for (std::size_t b = a + 1; b < full.entries.size(); ++b) {
        if (gap(a, b) <= widest) continue;
        widest = gap(a, b);
        seeds = {a, b};
      }
    }
    const auto sibling = nodes_.insert(std::next(node), {.leaf = full.leaf});
    for (std::size_t i = 0; i < full.entries.size(); ++i) {
      TreeNode& home = i == seeds.first || gap(i, seeds.first) < gap(i, seeds.second) ? *node : *sibling;
      home.entries.push_back(full.entries[i]);
      home.centres.append_range(std::span(centre(full, i), dimensions_));
    }
    return sibling;
  }

  std::size_t dimensions_;
  BirchOptions options_;
  std::list<TreeNode> nodes_;
  Place root_;
};

// About the first centre, so that single precision is spent on the differences.
Matrix single_precision(std::span<const double> points, std::span<const double> origin) {
  Matrix matrix(points.size() / origin.size(), origin.size());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t d = 0; d < origin.size(); ++d)
      matrix[row][d] = static_cast<float>(points[row * origin.size() + d] - origin[d]);
  }
  return matrix;
}

}  // namespace

BirchGroups birch(std::span<const double> points, std::size_t dimensions, const BirchOptions& options,
                  const Context& context) {
  if (points.empty()) return {};
  FeatureTree tree(dimensions, options);
  for (std::size_t first = 0; first < points.size(); first += dimensions) tree.add(&points[first]);
  const std::vector<double> centres = tree.leaf_centres();
  const std::vector<int> merged = ward_groups(centres, dimensions, options.groups);

  BirchGroups found{.subclusters = merged.size()};
  const auto origin = std::span(centres).first(dimensions);
  std::vector<std::size_t> sizes(options.groups);
  for (const Neighbour& nearest :
       Neighbours(single_precision(centres, origin)).nearest(single_precision(points, origin), 1, context)) {
    found.labels.push_back(merged[nearest.row]);
    found.groups += sizes[found.labels.back()]++ == 0 ? 1 : 0;
  }
  Rows order = all_rows(sizes.size());
  std::ranges::stable_sort(order, std::greater(), [&](Row group) { return sizes[group]; });
  std::vector<int> number(order.size());
  for (int place = 0; place < std::ssize(order); ++place) number[order[place]] = place;
  for (int& label : found.labels) label = number[label];
  return found;
}

double adjusted_rand_index(std::span<const int> a, std::span<const int> b) {
  const auto pairs_alike = [&](auto key) {
    std::map<std::pair<int, int>, double> seen;
    double pairs = 0;
    for (std::size_t i = 0; i < a.size(); ++i) pairs += seen[key(i)]++;
    return pairs;
  };
  const double in_a = pairs_alike([&](std::size_t i) { return std::pair(a[i], 0); });
  const double in_b = pairs_alike([&](std::size_t i) { return std::pair(0, b[i]); });
  const double in_both = pairs_alike([&](std::size_t i) { return std::pair(a[i], b[i]); });
  const double expected = in_a * in_b / pairs_alike([](std::size_t) { return std::pair(0, 0); });
  const double most = (in_a + in_b) / 2;
  return most == in_both ? 1 : (in_both - expected) / (most - expected);
}

}  // namespace ledgerwood
