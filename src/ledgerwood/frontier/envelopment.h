// The linear program of one unit against a set of reference units.
#pragma once

#include <span>
#include <vector>

#include "ledgerwood/frontier/dea.h"
#include "ledgerwood/math/simplex.h"

namespace ledgerwood {

// The reference units as columns: a row for each variable, and one for the sum of weights unless returns are constant.
struct Technology {
  // `members` must be sound. Keeps a reference to the units.
  Technology(const UnitSet& reference, Rows members, const DeaMethod& chosen);

  const UnitSet& units;
  Rows rows;
  DeaMethod method;
  ColumnBlock block;
  std::vector<double> typical;  // each variable's mean magnitude
  std::vector<double> best;
};

// Scores one unit after another, on one thread.
class Envelopment {
 public:
  explicit Envelopment(const Technology& technology) : technology_(technology) {}

  // `excluded` is a place among the technology's members.
  UnitScore score(std::span<const double> unit, std::size_t excluded = LinearProgram::kNoColumn);
  // Whether the technology can better the unit in every figure, so that it is no corner.
  bool surpasses(std::span<const double> unit);

  // The last program, and how the programs were solved.
  const LinearProgram& program() const { return program_; }
  const Simplex& simplex() const { return simplex_; }

 private:
  void begin(std::span<const double> unit);
  bool held_equal(std::size_t variable) const;
  UnitScore along_direction(std::span<const double> unit);
  UnitScore by_slacks(std::span<const double> unit);
  UnitScore by_shortfalls(std::span<const double> unit);
  UnitScore read(const LinearSolution& solution, std::span<const double> unit, double score, double beta) const;

  const Technology& technology_;
  std::size_t excluded_ = LinearProgram::kNoColumn;
  std::vector<double> direction_;
  LinearProgram program_;
  Simplex simplex_;
};

// Each variable's mean magnitude over some units, or 1 where that is zero.
std::vector<double> typical_sizes(const UnitSet& units, std::span<const Row> rows);
// What to divide a variable's row by: the unit's own figure or, for a zero, what a unit of its size would have.
double row_size(std::span<const double> unit, std::size_t variable, std::span<const double> typical);
// Makes a row the sum of the weights, at most, at least or exactly 1.
void bound_weights(LinearProgram& program, std::size_t row, ReturnsToScale returns);
// A score within rounding of 1 is 1.
double snapped(double score);
// The result for a program with no optimum.
UnitScore no_score(SolveStatus status);
// Adds up the weights of a peer that is listed twice, and puts the heaviest first.
void tidy_peers(std::vector<FrontierPeer>& peers);

}  // namespace ledgerwood
