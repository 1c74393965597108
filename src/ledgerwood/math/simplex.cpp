#include "ledgerwood/math/simplex.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

namespace ledgerwood {
namespace {

constexpr std::size_t kMostDenseRows = 160;
// A price is a column's gain over the sum of the magnitudes that make it up, so it has no unit.
constexpr double kLeastPrice = 1e-11;
constexpr double kTiedPrice = -1e-9;
constexpr double kLeastPivot = 1e-10;
constexpr double kNearZero = 1e-12;
constexpr double kMostInfeasibility = 1e-9;
// Below this, rounding may be all that keeps a program from being feasible.
constexpr double kSureInfeasibility = 1e-5;
constexpr double kMostResidual = 1e-10;
// Duals this far above the costs come from a nearly singular basis, and would hide a column worth entering.
constexpr double kMostDualGrowth = 1e6;
constexpr std::size_t kPivotsBetweenRefactors = 64;

double row_product(const double* a, const double* b, std::size_t count) {
  return std::inner_product(a, a + count, b, 0.0);
}

}  // namespace

const LinearSolution& Simplex::solve(const LinearProgram& program) {
  program_ = &program;
  if (program.rows() > kMostDenseRows || !solve_densely()) {
    ++handed_over_;
    solve_with_highs(program, solution_);
  }
  return solution_;
}

bool Simplex::surely_feasible(const LinearProgram& program) {
  program_ = &program;
  start();
  return pursue(Aim::feasibility) && infeasibility() <= kMostInfeasibility;
}

bool Simplex::solve_densely() {
  start();
  if (!pursue(Aim::feasibility)) return false;
  solution_.status = infeasibility() > kMostInfeasibility ? SolveStatus::infeasible : SolveStatus::optimal;
  if (solution_.status == SolveStatus::infeasible) return infeasibility() > kSureInfeasibility;
  if (!pursue(Aim::objective)) return false;
  solution_.objective = present_objective();
  if (std::ranges::any_of(program_->costs, &LinearProgram::Costs::tie_cost)) {
    list_tied_columns();
    if (!pursue(Aim::ties)) return false;
  }
  solution_.own.assign(own_, 0);
  solution_.shared.clear();
  for (std::size_t i = 0; i < rows_; ++i) {
    if (basis_[i] == kArtificial || values_[i] <= kMostResidual) continue;
    if (basis_[i] < own_) {
      solution_.own[basis_[i]] = values_[i];
    } else {
      solution_.shared.push_back({static_cast<std::size_t>(basis_[i] - own_), values_[i] * factors_[i]});
    }
  }
  return infeasibility() <= kMostInfeasibility;
}

// Each row starts with a slack where one has the right sign, and else with an artificial column.
void Simplex::start() {
  const LinearProgram& program = *program_;
  rows_ = program.rows();
  own_ = std::ssize(program.costs);
  basis_.assign(rows_, kArtificial);
  factors_.assign(rows_, 1);
  for (std::vector<double>* square : {&columns_, &inverse_}) square->assign(rows_ * rows_, 0);
  for (std::vector<double>* each : {&values_, &nudges_, &duals_, &gains_, &sizes_, &column_, &direction_})
    each->resize(rows_);
  std::size_t shared = ColumnBlock::kTile;
  for (const ColumnBlock& block : program.blocks) shared += block.columns();
  prices_.resize(shared);

  for (std::size_t row = 0; row < rows_; ++row) columns_[row * rows_ + row] = program.right[row] < 0 ? -1 : 1;
  for (ColumnId column = 0; column < own_; ++column) {
    const auto entries = program.own_column(column);
    if (entries.size() != 1) continue;
    const auto [row, value] = entries.front();
    if (basis_[row] != kArtificial || value == 0 || value * program.right[row] < 0) continue;
    basis_[row] = column;
    columns_[row * rows_ + row] = value;
  }
  for (std::size_t row = 0; row < rows_; ++row) {
    inverse_[row * rows_ + row] = 1 / columns_[row * rows_ + row];
    values_[row] = program.right[row] * inverse_[row * rows_ + row];
  }
}

// False if it could not reach an optimum that it trusts.
bool Simplex::pursue(Aim aim) {
  aim_ = aim;
  renew_nudges();
  bool fresh = false;
  for (std::size_t step = 1; step <= 200 + 50 * rows_; ++step) {
    set_duals();
    const bool done = aim == Aim::feasibility && infeasibility() <= kNearZero;
    const ColumnId column = done || size_floor_ == 0 ? kArtificial
                            : aim == Aim::ties       ? entering_tied_column()
                                                     : entering_column();
    // A basic column has a price only through rounding.
    if (column != kArtificial && !std::ranges::contains(basis_, column) && pivot_on(column)) {
      fresh = false;
      if (step % std::max(kPivotsBetweenRefactors, rows_) != 0) continue;
    } else if (column == kArtificial && accurate()) {
      return true;
    } else if (fresh) {
      return false;
    }
    if (!refactor()) return false;
    fresh = true;
  }
  return false;
}

double Simplex::infeasibility() const {
  double sum = 0;
  for (std::size_t i = 0; i < rows_; ++i) sum += basis_[i] == kArtificial ? values_[i] : 0;
  return sum;
}

double Simplex::present_objective() const {
  double above = program_->numerator;
  double below = program_->denominator;
  for (std::size_t i = 0; i < rows_; ++i) {
    if (basis_[i] == kArtificial || basis_[i] >= own_) continue;
    above += program_->costs[basis_[i]].cost * values_[i];
    below += program_->costs[basis_[i]].divisor * values_[i];
  }
  return above / below;
}

double Simplex::cost_of(ColumnId column) const {
  if (aim_ == Aim::feasibility) return column == kArtificial ? 1 : 0;
  if (column == kArtificial || column >= own_) return 0;
  const LinearProgram::Costs& costs = program_->costs[column];
  return aim_ == Aim::ties ? costs.tie_cost : costs.cost - ratio_ * costs.divisor;
}

void Simplex::set_duals() {
  if (aim_ == Aim::objective) ratio_ = std::min(present_objective(), program_->ceiling);
  std::ranges::fill(duals_, 0);
  for (std::size_t i = 0; i < rows_; ++i) {
    const double cost = cost_of(basis_[i]);
    if (cost == 0) continue;
    for (std::size_t row = 0; row < rows_; ++row) duals_[row] += cost * inverse_[i * rows_ + row];
  }
  double largest = 0;
  for (const double dual : duals_) largest = std::max(largest, std::abs(dual));
  for (ColumnId column = 0; largest == 0 && column < own_; ++column) largest = std::abs(cost_of(column));
  // Without it, a column that meets only the rounding noise of the duals would have a price near 1.
  size_floor_ = 1e-2 * largest;
}

double Simplex::own_price(ColumnId column) const {
  double gain = -cost_of(column);
  double size = std::abs(gain) + std::numeric_limits<double>::min();
  for (const auto [row, value] : program_->own_column(column)) {
    gain += duals_[row] * value;
    size += (std::abs(duals_[row]) + size_floor_) * std::abs(value);
  }
  return gain / size;
}

// Own columns are tried first, since that may save the scan.
Simplex::ColumnId Simplex::entering_column() {
  const LinearProgram& program = *program_;
  ColumnId best = kArtificial;
  double most = kLeastPrice;
  for (ColumnId column = 0; column < own_; ++column) {
    if (const double price = own_price(column); price > most) std::tie(best, most) = std::pair(column, price);
  }
  if (best != kArtificial) return best;
  for (std::size_t row = 0; row < rows_; ++row) {
    gains_[row] = duals_[row] * program.row_scales[row];
    sizes_[row] = (std::abs(duals_[row]) + size_floor_) * program.row_scales[row];
  }
  std::size_t first = 0;
  for (const ColumnBlock& block : program.blocks) {
    double* prices = prices_.data() + first;
    std::size_t found = block.price(&gains_[block.first_row()], &sizes_[block.first_row()], most, prices);
    if (found < block.columns() && first + found == program.excluded) {
      prices[found] = -1;
      found = std::max_element(prices, prices + block.columns()) - prices;
    }
    if (found < block.columns() && prices[found] > most) {
      most = prices[found];
      best = own_ + static_cast<ColumnId>(first + found);
    }
    first += block.columns();
  }
  return best;
}

// The optimal solutions are the feasible ones that use only columns with no price, as the last scan left them.
void Simplex::list_tied_columns() {
  tied_.clear();
  for (ColumnId column = 0; column < own_; ++column) {
    if (own_price(column) > kTiedPrice) tied_.push_back(column);
  }
  for (std::size_t column = 0; column + ColumnBlock::kTile < prices_.size(); ++column) {
    if ((size_floor_ == 0 || prices_[column] > kTiedPrice) && column != program_->excluded)
      tied_.push_back(own_ + static_cast<ColumnId>(column));
  }
}

Simplex::ColumnId Simplex::entering_tied_column() {
  ColumnId best = kArtificial;
  double most = kLeastPrice;
  for (const ColumnId column : tied_) {
    if (std::ranges::contains(basis_, column)) continue;
    if (column >= own_) load(column);
    const double price =
        column < own_ ? own_price(column) : row_product(duals_.data(), column_.data(), rows_) / (100 * size_floor_);
    if (price > most) std::tie(best, most) = std::pair(column, price);
  }
  return best;
}

double Simplex::load(ColumnId column) {
  if (column >= own_) return program_->shared_column(column - own_, column_);
  std::ranges::fill(column_, 0);
  for (const auto [row, value] : program_->own_column(column)) column_[row] = value;
  return 1;
}

// False if no row limits the column.
bool Simplex::pivot_on(ColumnId column) {
  const double factor = load(column);
  for (std::size_t i = 0; i < rows_; ++i) direction_[i] = row_product(&inverse_[i * rows_], column_.data(), rows_);
  const std::size_t row = leaving_row();
  if (row == rows_) return false;
  const double step = std::max(0.0, values_[row] / direction_[row]);
  const double nudge = nudges_[row] / direction_[row];
  for (std::size_t i = 0; i < rows_; ++i) {
    values_[i] = std::max(0.0, values_[i] - step * direction_[i]);
    nudges_[i] -= nudge * direction_[i];
  }
  values_[row] = step;
  nudges_[row] = nudge;
  if (step > kNearZero || direction_[row] < 0) renew_nudges();
  eliminate(row);
  basis_[row] = column;
  factors_[row] = factor;
  std::ranges::copy(column_, &columns_[row * rows_]);
  return true;
}

std::size_t Simplex::leaving_row() const {
  double longest = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < rows_; ++i) {
    // Once the point is feasible, an artificial column must stay at zero, whichever way it would move.
    if (aim_ != Aim::feasibility && basis_[i] == kArtificial && std::abs(direction_[i]) > 1e-7) return i;
    if (direction_[i] > kLeastPivot) longest = std::min(longest, (values_[i] + kNearZero) / direction_[i]);
  }
  std::size_t row = rows_;
  for (std::size_t i = 0; i < rows_; ++i) {
    if (direction_[i] <= kLeastPivot || values_[i] > longest * direction_[i]) continue;
    if (row == rows_ || nudges_[i] * direction_[row] < nudges_[row] * direction_[i]) row = i;
  }
  return row;
}

void Simplex::eliminate(std::size_t row) {
  double* pivot_row = &inverse_[row * rows_];
  const double reciprocal = 1 / direction_[row];
  for (std::size_t k = 0; k < rows_; ++k) pivot_row[k] *= reciprocal;
  for (std::size_t i = 0; i < rows_; ++i) {
    const double multiple = direction_[i];
    if (i == row || multiple == 0) continue;
    double* other = &inverse_[i * rows_];
    for (std::size_t k = 0; k < rows_; ++k) other[k] -= multiple * pivot_row[k];
  }
}

void Simplex::renew_nudges() {
  double nudge = 1;
  for (double& each : nudges_)
    each = nudge += nudge < 3 - std::numbers::phi ? std::numbers::phi - 1 : std::numbers::phi - 2;
}

// Inverts the basis afresh, with partial pivoting. False if it is singular or not feasible after all.
bool Simplex::refactor() {
  std::ranges::fill(inverse_, 0);
  for (std::size_t i = 0; i < rows_; ++i) inverse_[i * rows_ + i] = 1;
  for (std::size_t place = 0; place < rows_; ++place) {
    for (std::size_t i = 0; i < rows_; ++i)
      direction_[i] = row_product(&inverse_[i * rows_], &columns_[place * rows_], rows_);
    std::size_t row = place;
    for (std::size_t i = place; i < rows_; ++i) row = std::abs(direction_[i]) > std::abs(direction_[row]) ? i : row;
    if (direction_[row] == 0) return false;
    for (std::size_t k = 0; k < rows_; ++k) std::swap(inverse_[row * rows_ + k], inverse_[place * rows_ + k]);
    std::swap(direction_[row], direction_[place]);
    eliminate(place);
  }
  for (std::size_t i = 0; i < rows_; ++i) {
    const double value = row_product(&inverse_[i * rows_], program_->right.data(), rows_);
    if (value < -kMostInfeasibility) return false;
    values_[i] = std::max(0.0, value);
  }
  renew_nudges();
  return true;
}

// Whether the values solve the rows, and the duals price the basic columns at nothing.
bool Simplex::accurate() const {
  double dearest = std::abs(cost_of(kArtificial));
  for (ColumnId column = 0; column < own_; ++column) dearest = std::max(dearest, std::abs(cost_of(column)));
  if (size_floor_ > kMostDualGrowth * dearest) return false;
  for (std::size_t k = 0; k < rows_; ++k) {
    double residual = program_->right[k];
    double size = 1;
    for (std::size_t i = 0; i < rows_; ++i) {
      residual -= columns_[i * rows_ + k] * values_[i];
      size += std::abs(columns_[i * rows_ + k] * values_[i]);
    }
    const double gain = row_product(duals_.data(), &columns_[k * rows_], rows_) - cost_of(basis_[k]);
    if (!(std::abs(residual) <= kMostResidual * size && std::abs(gain) <= kMostResidual * 100 * size_floor_))
      return false;
  }
  return true;
}

}  // namespace ledgerwood
