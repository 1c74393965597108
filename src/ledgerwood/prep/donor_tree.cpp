#include "ledgerwood/prep/donor_tree.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ranges>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ledgerwood/prep/donor_tree.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ledgerwood::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// From a query, over the columns that it has, to each point of a leaf; infinite where they share none. Returns the
// least. The leaf's width is a multiple of four vectors.
float leaf_distances(const float* query, std::span<const Row> present, const Matrix& leaf, float* distances) {
  const hn::CappedTag<float, Matrix::kPadding> tag;
  const std::size_t lanes = hn::Lanes(tag);
  const MatrixView points = leaf.view();
  const auto far = hn::Set(tag, INFINITY);
  auto least = far;
  for (std::size_t first = 0; first < points.columns; first += 4 * lanes) {
    std::array<hn::Vec<decltype(tag)>, 4> sums;
    std::array<hn::Vec<decltype(tag)>, 4> shared;
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v) sums[v] = shared[v] = hn::Zero(tag);
    for (const Row column : present) {
      const auto own = hn::Set(tag, query[column]);
#pragma GCC unroll 4
      for (int v = 0; v < 4; ++v) {
        const auto step = hn::Sub(own, hn::LoadU(tag, points.first + column * points.row_step + first + v * lanes));
        const auto known = hn::Eq(step, step);
        sums[v] = hn::IfThenElse(known, hn::MulAdd(step, step, sums[v]), sums[v]);
        shared[v] = hn::MaskedAddOr(shared[v], known, shared[v], hn::Set(tag, 1));
      }
    }
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v) {
      const auto distance = hn::MaskedDivOr(far, hn::Gt(shared[v], hn::Zero(tag)), sums[v], shared[v]);
      hn::StoreU(distance, tag, distances + first + v * lanes);
      least = hn::Min(least, distance);
    }
  }
  return hn::ReduceMin(tag, least);
}

// A bit for each of a leaf's 64 points that is no farther than that.
std::uint64_t points_within(const float* distances, float reach) {
  const hn::CappedTag<float, Matrix::kPadding> tag;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < 64; i += hn::Lanes(tag))
    bits |= hn::BitsFromMask(tag, hn::Le(hn::LoadU(tag, distances + i), hn::Set(tag, reach))) << i;
  return bits;
}

// The sum of squares from a query to a box. A gap in the query fails the comparisons, and adds nothing.
float box_distance(std::span<const float> query, const float* low, const float* high) {
  const hn::CappedTag<float, Matrix::kPadding> tag;
  auto sum = hn::Zero(tag);
  for (std::size_t i = 0; i < query.size(); i += hn::Lanes(tag)) {
    const std::size_t left = query.size() - i;
    const auto own = hn::LoadN(tag, query.data() + i, left);
    const auto below = hn::Sub(hn::LoadN(tag, low + i, left), own);
    const auto above = hn::Sub(own, hn::LoadN(tag, high + i, left));
    const auto step =
        hn::IfThenElse(hn::Gt(below, hn::Zero(tag)), below, hn::IfThenElseZero(hn::Gt(above, hn::Zero(tag)), above));
    sum = hn::MulAdd(step, step, sum);
  }
  return hn::ReduceSum(tag, sum);
}

}  // namespace ledgerwood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ledgerwood {

HWY_EXPORT(leaf_distances);
HWY_EXPORT(points_within);
HWY_EXPORT(box_distance);

namespace {

constexpr std::size_t kLeafPoints = 64;
constexpr std::size_t kQueriesTogether = 32;
constexpr std::size_t kSpreadSample = 64;
// A box's distance is summed in another order than a point's, so it is trusted a little less.
constexpr float kRounding = 0.999F;

struct Donor {
  auto operator<=>(const Donor&) const = default;

  float squared_distance = std::numeric_limits<float>::max();
  Row row = 0;
  float value = NAN;
};

float weighted_mean(std::span<const Donor> donors) {
  double sum = 0;
  double weights = 0;
  for (const Donor& donor : donors) {
    if (std::isnan(donor.value)) break;
    const double weight = donors[0].squared_distance > 0 ? 1 / std::sqrt(double{donor.squared_distance})
                                                         : (donor.squared_distance == 0 ? 1 : 0);
    sum += weight * donor.value;
    weights += weight;
  }
  return weights > 0 ? static_cast<float>(sum / weights) : NAN;
}

std::size_t widest_column(const Matrix& points, std::span<const Row> rows) {
  std::vector<std::array<double, 3>> sums(points.columns());
  for (const Row row : rows | std::views::stride(rows.size() / kSpreadSample)) {
    for (auto&& [sum, value] : std::views::zip(sums, points[row])) {
      if (!std::isnan(value)) sum = {sum[0] + 1, sum[1] + value, sum[2] + value * value};
    }
  }
  const auto squares = [](const auto& sum) { return sum[2] - sum[1] * sum[1] / std::max(sum[0], 1.0); };
  return std::ranges::max_element(sums, {}, squares) - sums.begin();
}

}  // namespace

// Queries that lie close together go down the tree together, so that a leaf is fetched once for all of them.
class DonorTree::Search {
 public:
  Search(const DonorTree& tree, std::size_t count) : tree_(tree), count_(count) {}

  void add(std::span<float> values, double time) {
    Query& query = queries_.emplace_back(values, time);
    for (Row column = 0; column < values.size(); ++column) {
      if (tree_.has_donors_[column]) (std::isnan(values[column]) ? query.gaps : query.present).push_back(column);
    }
    query.donors.resize(query.gaps.size() * count_);
    query.reaches.assign(query.gaps.size(), query.reach);
  }

  void run() {
    std::vector<Visitor> all;
    for (Query& query : queries_) {
      if (!query.gaps.empty() && !query.present.empty()) all.push_back({&query});
    }
    visit(0, all);
    for (Query& query : queries_) {
      for (std::size_t gap = 0; gap < query.gaps.size(); ++gap)
        query.values[query.gaps[gap]] = weighted_mean(donors(query, gap));
    }
  }

 private:
  struct Query {
    std::span<float> values;
    double time;
    Rows present;
    Rows gaps;
    std::vector<Donor> donors;                        // the best so far for each gap, nearest first
    std::vector<float> reaches;                       // of the farthest of them, for each gap
    float reach = std::numeric_limits<float>::max();  // the greatest of those
  };

  struct Visitor {
    Query* query;
    float least = 0;  // no point of the cell is nearer
  };

  std::span<Donor> donors(Query& query, std::size_t gap) const {
    return std::span(query.donors).subspan(gap * count_, count_);
  }

  void visit(std::size_t at, std::vector<Visitor> visitors) {
    const Cell& cell = tree_.cells_[at];
    std::erase_if(visitors,
                  [&](Visitor own) { return own.least > own.query->reach || cell.earliest > own.query->time; });
    if (visitors.empty()) return;
    if (cell.second == 0) {
      for (const Visitor& visitor : visitors) scan(cell, *visitor.query);
      return;
    }
    const std::array children{at + 1, cell.second};
    std::array sides{visitors, std::move(visitors)};
    std::array<float, 2> totals{};
    for (const int side : {0, 1}) {
      const Cell& child = tree_.cells_[children[side]];
      for (auto& [query, least] : sides[side]) {
        least = HWY_DYNAMIC_DISPATCH(box_distance)(query->values, child.low.data(), child.high.data()) * kRounding /
                static_cast<float>(query->present.size());
        totals[side] += least;
      }
    }
    const int nearer = totals[1] < totals[0] ? 1 : 0;
    for (const int side : {nearer, 1 - nearer}) visit(children[side], std::move(sides[side]));
  }

  void scan(const Cell& leaf, Query& query) const {
    std::array<float, kLeafPoints> distances;
    const float least =
        HWY_DYNAMIC_DISPATCH(leaf_distances)(query.values.data(), query.present, leaf.values, distances.data());
    if (least > query.reach) return;
    std::uint64_t in_time = 0;
    for (std::size_t i = 0; i < leaf.times.size(); ++i) in_time |= std::uint64_t{leaf.times[i] <= query.time} << i;
    bool nearer = false;
    for (std::size_t gap = 0; gap < query.gaps.size(); ++gap) {
      if (least > query.reaches[gap]) continue;
      std::uint64_t lenders = leaf.present[query.gaps[gap]] & in_time;
      if (lenders != 0) lenders &= HWY_DYNAMIC_DISPATCH(points_within)(distances.data(), query.reaches[gap]);
      for (const std::span<Donor> best = donors(query, gap); lenders != 0; lenders &= lenders - 1) {
        const int i = std::countr_zero(lenders);
        if (distances[i] > query.reaches[gap]) continue;
        const Donor found{distances[i], leaf.rows[i], leaf.values[query.gaps[gap]][i]};
        if (!(found < best.back())) continue;
        std::size_t place = count_ - 1;
        for (; place > 0 && found < best[place - 1]; --place) best[place] = best[place - 1];
        best[place] = found;
        query.reaches[gap] = best.back().squared_distance;
        nearer = true;
      }
    }
    if (nearer) query.reach = std::ranges::max(query.reaches);
  }

  const DonorTree& tree_;
  std::size_t count_;
  std::vector<Query> queries_;
};

DonorTree::DonorTree(const Matrix& points, std::span<const double> times) : has_donors_(points.columns()) {
  Rows rows = all_rows(points.rows());
  for (std::size_t column = 0; column < points.columns(); ++column)
    has_donors_[column] = std::ranges::any_of(rows, [&](Row row) { return !std::isnan(points[row][column]); });
  grow(points, times, rows);
}

void DonorTree::grow(const Matrix& points, std::span<const double> times, std::span<Row> rows) {
  const std::size_t at = cells_.size();
  const std::size_t columns = points.columns();
  cells_.emplace_back();
  Cell cell{std::vector<float>(columns, INFINITY), std::vector<float>(columns, -INFINITY), INFINITY};
  const auto widen = [&](std::span<const float> low, std::span<const float> high, double time) {
    for (std::size_t c = 0; c < columns; ++c) {
      cell.low[c] = std::isnan(low[c]) ? -INFINITY : std::min(cell.low[c], low[c]);
      cell.high[c] = std::isnan(high[c]) ? INFINITY : std::max(cell.high[c], high[c]);
    }
    cell.earliest = std::min(cell.earliest, time);
  };
  if (rows.size() <= kLeafPoints) {
    cell.values = Matrix(columns, kLeafPoints);
    std::ranges::fill(cell.values.padded(), NAN);
    cell.present.resize(columns);
    for (const Row row : rows) {
      for (std::size_t c = 0; c < columns; ++c) {
        cell.values[c][cell.rows.size()] = points[row][c];
        cell.present[c] |= std::uint64_t{!std::isnan(points[row][c])} << cell.rows.size();
      }
      cell.rows.push_back(row);
      cell.times.push_back(times.empty() ? 0 : times[row]);
      widen(points[row], points[row], cell.times.back());
    }
  } else {
    cell.column = widest_column(points, rows);
    const auto key = [&](Row row) { return std::fmin(points[row][cell.column], INFINITY); };  // gaps go last
    const std::size_t half = (rows.size() / kLeafPoints + 1) / 2 * kLeafPoints;               // leaves are full
    std::ranges::nth_element(rows, rows.begin() + half, {}, key);
    cell.cut = key(rows[half]);
    grow(points, times, rows.first(half));
    cell.second = cells_.size();
    grow(points, times, rows.subspan(half));
    for (const std::size_t child : {at + 1, cell.second})
      widen(cells_[child].low, cells_[child].high, cells_[child].earliest);
  }
  cells_[at] = std::move(cell);
}

std::size_t DonorTree::leaf_of(std::span<const float> query) const {
  std::size_t at = 0;
  while (cells_[at].second != 0) at = query[cells_[at].column] < cells_[at].cut ? at + 1 : cells_[at].second;
  return at;
}

void DonorTree::fill(Matrix& queries, std::span<const double> times, std::size_t count, const Context& context) const {
  std::vector<std::pair<std::size_t, Row>> order;
  for (Row row = 0; row < queries.rows(); ++row) {
    if (std::ranges::any_of(queries[row], [](float value) { return std::isnan(value); }))
      order.emplace_back(leaf_of(queries[row]), row);
  }
  std::ranges::sort(order);
  context.parallel_chunks(order.size(), kQueriesTogether, [&](std::size_t begin, std::size_t end) {
    context.check_cancelled();
    Search search(*this, count);
    for (const auto& [leaf, row] : std::span(order).subspan(begin, end - begin))
      search.add(queries[row], times.empty() ? INFINITY : times[row]);
    search.run();
  });
}

}  // namespace ledgerwood
#endif
