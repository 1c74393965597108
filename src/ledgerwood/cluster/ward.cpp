#include "ledgerwood/cluster/ward.h"

#include <algorithm>
#include <array>
#include <limits>

#include "ledgerwood/base/rows.h"

namespace ledgerwood {
namespace {

struct WardMerge {
  double cost;
  Row a;
  Row b;
};

// The clusters that are not merged yet, packed in tiles so that the compiler can take several at a time.
class OpenClusters {
 public:
  OpenClusters(std::span<const double> points, std::size_t dimensions)
      : dimensions_(dimensions),
        names_(all_rows(points.size() / dimensions)),
        places_(names_),
        values_((names_.size() + kTile) * (dimensions + 1), 1) {
    for (const Row point : names_) {
      for (std::size_t d = 0; d < dimensions; ++d) at(point, d) = points[point * dimensions + d];
    }
  }

  std::size_t count() const { return names_.size(); }
  Row any() const { return names_.front(); }

  // The cheapest merge for a cluster. `preferred` wins a tie, without which the chain might never end.
  WardMerge nearest(Row name, Row preferred) {
    const std::size_t own = places_[name];
    const double size = at(own, dimensions_);
    WardMerge best{std::numeric_limits<double>::infinity(), name, name};
    for (std::size_t first = 0; first < count(); first += kTile) {
      std::array<double, kTile> costs{};
      const double* tile = &at(first, 0);
      for (std::size_t d = 0; d < dimensions_; ++d, tile += kTile) {
        const double centre = at(own, d);
#pragma GCC unroll 8
        for (std::size_t k = 0; k < kTile; ++k) costs[k] += (tile[k] - centre) * (tile[k] - centre);
      }
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kTile; ++k) costs[k] *= size * tile[k] / (size + tile[k]);
      for (std::size_t k = 0; k < kTile; ++k) {
        if (costs[k] > best.cost || first + k == own || first + k >= count()) continue;
        if (costs[k] < best.cost || names_[first + k] == preferred) best = {costs[k], name, names_[first + k]};
      }
    }
    return best;
  }

  // The union keeps the first one's name.
  void merge(Row a, Row b) {
    const std::size_t kept = places_[a];
    const std::size_t gone = places_[b];
    const double size = at(kept, dimensions_) += at(gone, dimensions_);
    for (std::size_t d = 0; d < dimensions_; ++d)
      at(kept, d) += (at(gone, d) - at(kept, d)) * at(gone, dimensions_) / size;
    for (std::size_t d = 0; d <= dimensions_; ++d) at(gone, d) = at(count() - 1, d);
    names_[gone] = names_.back();
    places_[names_.back()] = gone;
    names_.pop_back();
  }

 private:
  static constexpr std::size_t kTile = 8;

  // The size follows the coordinates.
  double& at(std::size_t place, std::size_t d) {
    return values_[(place / kTile * (dimensions_ + 1) + d) * kTile + place % kTile];
  }

  std::size_t dimensions_;
  Rows names_;
  Rows places_;
  std::vector<double> values_;
};

}  // namespace

std::vector<int> ward_groups(std::span<const double> points, std::size_t dimensions, std::size_t groups) {
  OpenClusters open(points, dimensions);
  const std::size_t count = open.count();
  std::vector<WardMerge> merges;
  for (Rows chain; open.count() > 1;) {
    if (chain.empty()) chain.push_back(open.any());
    const Row previous = chain[chain.size() - std::min<std::size_t>(2, chain.size())];
    const WardMerge merge = open.nearest(chain.back(), previous);
    if (merge.b != previous) {
      chain.push_back(merge.b);
      continue;
    }
    open.merge(merge.a, merge.b);
    merges.push_back(merge);
    chain.resize(chain.size() - 2);
  }
  std::ranges::stable_sort(merges, {}, &WardMerge::cost);
  Rows parent = all_rows(count);
  const auto root = [&](Row point) {
    while (parent[point] != point) point = parent[point] = parent[parent[point]];
    return point;
  };
  for (const WardMerge& merge : std::span(merges).first(count - std::min(count, groups))) {
    const Row a = root(merge.a);
    const Row b = root(merge.b);
    parent[std::max(a, b)] = std::min(a, b);
  }
  std::vector<int> labels(count);
  int next = 0;
  for (Row point = 0; point < count; ++point) labels[point] = root(point) == point ? next++ : labels[root(point)];
  return labels;
}

}  // namespace ledgerwood
