// A revised primal simplex for programs of a few rows, which keeps the basis inverse dense and prices every shared
// column at each step. A fraction is minimised directly, by pricing at its present value (Martos, 1964).
//
// It checks its answer's residuals. A program that fails that check, stalls, is barely infeasible, or has too many
// rows goes to HiGHS.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ledgerwood/math/linear_program.h"

namespace ledgerwood {

// Keeps its memory between programs, and nothing else: an answer does not depend on earlier ones.
class Simplex {
 public:
  // Valid until the next call.
  const LinearSolution& solve(const LinearProgram& program);
  // False in any doubt, so it never needs HiGHS.
  bool surely_feasible(const LinearProgram& program);
  // How many programs went to HiGHS.
  std::size_t handed_over() const { return handed_over_; }

 private:
  enum class Aim : std::uint8_t { feasibility, objective, ties };
  // Own columns are numbered first, and then the shared ones.
  using ColumnId = std::ptrdiff_t;
  static constexpr ColumnId kArtificial = -1;

  bool solve_densely();
  void start();
  bool pursue(Aim aim);
  double infeasibility() const;
  double present_objective() const;
  double cost_of(ColumnId column) const;
  void set_duals();
  double own_price(ColumnId column) const;
  ColumnId entering_column();
  ColumnId entering_tied_column();
  void list_tied_columns();
  double load(ColumnId column);
  bool pivot_on(ColumnId column);
  std::size_t leaving_row() const;
  void eliminate(std::size_t row);
  void renew_nudges();
  bool refactor();
  bool accurate() const;

  const LinearProgram* program_ = nullptr;
  std::size_t rows_ = 0;
  ColumnId own_ = 0;
  Aim aim_ = Aim::feasibility;
  double ratio_ = 0;
  double size_floor_ = 0;
  std::vector<ColumnId> basis_;
  std::vector<double> factors_;  // that scaled the basic columns
  std::vector<double> columns_;  // the basic columns, in turn
  std::vector<double> inverse_;  // by row
  std::vector<double> values_;
  std::vector<double> nudges_;  // an infinitesimal addition to the values, which breaks ties and so prevents cycling
  std::vector<double> duals_;
  std::vector<double> gains_;
  std::vector<double> sizes_;
  std::vector<double> prices_;  // of the shared columns
  std::vector<double> column_;
  std::vector<double> direction_;
  std::vector<ColumnId> tied_;
  LinearSolution solution_;
  std::size_t handed_over_ = 0;
};

}  // namespace ledgerwood
