// A k-d tree over rows that have gaps, for filling gaps from the nearest rows that have the value (its donors).
// The squared distance between two rows is the mean over the columns that both have (Dixon, 1979). The search is exact,
// so on wide tables it compares most pairs of rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ledgerwood/base/context.h"
#include "ledgerwood/math/matrix.h"

namespace ledgerwood {

class DonorTree {
 public:
  // Gaps are NaN. `times` has one for each point, or is empty.
  DonorTree(const Matrix& points, std::span<const double> times);

  // Each gap takes the mean of its `count` nearest donors, weighted by the inverse of their distance, or of those at no
  // distance if there are any. Ties go to the earlier point. Where the queries have times, no donor is later than its
  // query. A gap with no donor stays.
  void fill(Matrix& queries, std::span<const double> times, std::size_t count, const Context& context) const;

 private:
  class Search;

  struct Cell {
    // The points' extent in each column, which is everything where one of them has a gap.
    std::vector<float> low;
    std::vector<float> high;
    double earliest = 0;
    std::size_t second = 0;  // the first child is the next cell; 0 in a leaf
    std::size_t column = 0;
    float cut = 0;
    // In a leaf:
    Rows rows;
    std::vector<double> times;
    Matrix values;                       // a point a column
    std::vector<std::uint64_t> present;  // for each column, a bit for each point that has it
  };

  void grow(const Matrix& points, std::span<const double> times, std::span<Row> rows);
  std::size_t leaf_of(std::span<const float> query) const;

  std::vector<Cell> cells_;
  std::vector<bool> has_donors_;  // for each column
};

}  // namespace ledgerwood
