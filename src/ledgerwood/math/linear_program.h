// Linear and linear-fractional programs with few rows and very many columns, most of which many programs share.
//
//   minimise (numerator + cost z) / (denominator + divisor z)   subject to   S A w + D z = right,   w, z >= 0
//
// A holds the shared columns, which cost nothing, S scales its rows, and D holds the program's own columns. Tolerances
// assume that the caller has scaled each row so that its right side and own entries are about 1 or less.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace ledgerwood {

// Dense columns that touch consecutive rows, stored in tiles so that a vector holds one row of several columns.
class ColumnBlock {
 public:
  static constexpr std::size_t kTile = 8;

  ColumnBlock(std::size_t first_row, std::size_t rows, std::size_t columns)
      : first_row_(first_row), rows_(rows), columns_(columns), values_(rows * padded_columns()) {}

  std::size_t first_row() const { return first_row_; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t padded_columns() const { return (columns_ + kTile - 1) / kTile * kTile; }
  // The row counts from the block's first.
  auto& at(this auto& self, std::size_t row, std::size_t column) {
    return self.values_[(column / kTile * self.rows_ + row) * kTile + column % kTile];
  }
  // Writes (gains a) / (sizes |a|) for each padded column a. Returns the first column with the most, if that is over
  // the floor, and else columns().
  std::size_t price(const double* gains, const double* sizes, double floor, double* prices) const;

 private:
  std::size_t first_row_;
  std::size_t rows_;
  std::size_t columns_;
  std::vector<double> values_;
};

struct LinearProgram {
  static constexpr std::size_t kNoColumn = std::numeric_limits<std::size_t>::max();

  struct Costs {
    double cost = 0;
    double divisor = 0;
    double tie_cost = 0;  // minimised among the optimal solutions
  };
  struct Entry {
    std::size_t row;
    double value;
  };

  // Starts afresh, and keeps its memory.
  void reset(std::span<const ColumnBlock> shared, std::size_t row_count);
  // Returns the place of a new own column, to which add_entry() then adds.
  std::size_t add_column(Costs column_costs);
  void add_entry(std::size_t row, double value);
  // A column with one entry.
  std::size_t add_slack(std::size_t row, double value, Costs column_costs);

  std::size_t rows() const { return right.size(); }
  std::span<const Entry> own_column(std::size_t column) const {
    return {entries.data() + starts[column], entries.data() + starts[column + 1]};
  }
  // Writes a shared column, scaled by row and then so that its largest entry is 1. Returns that second factor.
  double shared_column(std::size_t column, std::span<double> values) const;
  double objective(std::span<const double> own) const;

  std::span<const ColumnBlock> blocks;  // their columns are numbered in turn
  std::size_t excluded = kNoColumn;     // a shared column that may not be used
  std::vector<double> row_scales;
  std::vector<double> right;
  std::vector<Costs> costs;
  std::vector<Entry> entries;
  std::vector<std::size_t> starts;
  double numerator = 0;
  double denominator = 1;  // with the divisors, positive at every feasible point
  double ceiling = 0;      // for a fraction: a bound on the optimum, at which (cost - ceiling divisor) z is bounded
};

enum class SolveStatus : std::uint8_t { optimal, infeasible, unbounded, unsolved, invalid };
std::string_view status_name(SolveStatus status);

struct LinearSolution {
  struct Weight {
    std::size_t column;
    double value;
  };

  SolveStatus status = SolveStatus::unsolved;
  double objective = 0;
  std::vector<double> own;
  std::vector<Weight> shared;  // those that are not zero
};

// The general solver. It takes what the dense simplex cannot certify, and is the oracle of that solver's tests.
void solve_with_highs(const LinearProgram& program, LinearSolution& solution);

}  // namespace ledgerwood
