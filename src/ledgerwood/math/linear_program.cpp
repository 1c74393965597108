#include "ledgerwood/math/linear_program.h"

#include <interfaces/highs_c_api.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

namespace ledgerwood {
namespace {

// A program as HiGHS holds it, with the own columns first.
class HighsProgram {
 public:
  explicit HighsProgram(const LinearProgram& program) : program_(program), own_(program.costs.size()) {
    Highs_setBoolOptionValue(highs_.get(), "output_flag", 0);
    Highs_setIntOptionValue(highs_.get(), "threads", 1);
    Highs_setStringOptionValue(highs_.get(), "presolve", "off");
    Highs_setDoubleOptionValue(highs_.get(), "primal_feasibility_tolerance", 1e-9);
    Highs_setDoubleOptionValue(highs_.get(), "dual_feasibility_tolerance", 1e-9);
    Highs_setDoubleOptionValue(highs_.get(), "small_matrix_value", 1e-12);
    std::ranges::iota(own_, 0);

    std::vector<HighsInt> starts;
    std::vector<HighsInt> rows;
    std::vector<double> values;
    const auto add = [&](std::size_t row, double value) {
      if (value == 0) return;
      rows.push_back(static_cast<HighsInt>(row));
      values.push_back(value);
    };
    for (const HighsInt column : own_) {
      starts.push_back(static_cast<HighsInt>(rows.size()));
      for (const auto [row, value] : program.own_column(column)) add(row, value);
    }
    std::vector<double> column(program.rows());
    for (const ColumnBlock& block : program.blocks) {
      for (std::size_t i = 0; i < block.columns(); ++i) {
        starts.push_back(static_cast<HighsInt>(rows.size()));
        factors_.push_back(program.shared_column(factors_.size(), column));
        for (std::size_t row = 0; row < column.size(); ++row) add(row, column[row]);
      }
    }
    values_.resize(starts.size());
    std::vector upper(starts.size(), Highs_getInfinity(highs_.get()));
    if (program.excluded != LinearProgram::kNoColumn) upper[own_.size() + program.excluded] = 0;
    Highs_passLp(highs_.get(), starts.size(), program.rows(), rows.size(), kHighsMatrixFormatColwise,
                 kHighsObjSenseMinimize, 0, values_.data(), values_.data(), upper.data(), program.right.data(),
                 program.right.data(), starts.data(), rows.data(), values.data());
  }

  template <class Cost>
  SolveStatus minimise(Cost cost_of) {
    costs_.resize(own_.size());
    std::ranges::transform(program_.costs, costs_.begin(), cost_of);
    Highs_changeColsCostBySet(highs_.get(), own_.size(), own_.data(), costs_.data());
    // HiGHS refuses to run if other code on this thread has started it with more threads. With 0 it takes those.
    if (Highs_run(highs_.get()) == kHighsStatusError) {
      Highs_setIntOptionValue(highs_.get(), "threads", 0);
      Highs_run(highs_.get());
    }
    const HighsInt status = Highs_getModelStatus(highs_.get());
    if (status == kHighsModelStatusInfeasible) return SolveStatus::infeasible;
    if (status == kHighsModelStatusUnbounded) return SolveStatus::unbounded;
    if (status != kHighsModelStatusOptimal) return SolveStatus::unsolved;
    Highs_getSolution(highs_.get(), values_.data(), nullptr, nullptr, nullptr);
    return SolveStatus::optimal;
  }

  // Later solutions must be as good as this one by its costs.
  void hold_optimum() {
    const double optimum = std::inner_product(costs_.begin(), costs_.end(), values_.begin(), 0.0);
    Highs_addRow(highs_.get(), -Highs_getInfinity(highs_.get()), optimum + 1e-12, own_.size(), own_.data(),
                 costs_.data());
  }

  void read(LinearSolution& solution) const {
    solution.own.assign(values_.begin(), values_.begin() + std::ssize(own_));
    solution.shared.clear();
    for (std::size_t column = 0; column < factors_.size(); ++column) {
      const double value = values_[own_.size() + column];
      if (value > 1e-10) solution.shared.push_back({column, value * factors_[column]});
    }
  }

 private:
  const LinearProgram& program_;
  std::unique_ptr<void, void (*)(void*)> highs_{Highs_create(), Highs_destroy};
  std::vector<HighsInt> own_;
  std::vector<double> factors_;
  std::vector<double> costs_;
  std::vector<double> values_;
};

}  // namespace

void LinearProgram::reset(std::span<const ColumnBlock> shared, std::size_t row_count) {
  blocks = shared;
  excluded = kNoColumn;
  row_scales.assign(row_count, 1);
  right.assign(row_count, 0);
  costs.clear();
  entries.clear();
  starts.assign(1, 0);
  numerator = ceiling = 0;
  denominator = 1;
}

std::size_t LinearProgram::add_column(Costs column_costs) {
  costs.push_back(column_costs);
  starts.push_back(entries.size());
  return costs.size() - 1;
}

void LinearProgram::add_entry(std::size_t row, double value) {
  entries.push_back({row, value});
  ++starts.back();
}

std::size_t LinearProgram::add_slack(std::size_t row, double value, Costs column_costs) {
  const std::size_t column = add_column(column_costs);
  add_entry(row, value);
  return column;
}

double LinearProgram::shared_column(std::size_t column, std::span<double> values) const {
  const ColumnBlock* block = blocks.data();
  for (; column >= block->columns(); ++block) column -= block->columns();
  if (block->rows() < values.size()) std::ranges::fill(values, 0);
  const std::span<double> touched = values.subspan(block->first_row(), block->rows());
  double largest = 0;
  for (std::size_t row = 0; row < touched.size(); ++row) {
    touched[row] = block->at(row, column) * row_scales[block->first_row() + row];
    largest = std::max(largest, std::abs(touched[row]));
  }
  const double factor = largest > 0 ? 1 / largest : 1;
  for (double& value : touched) value *= factor;
  return factor;
}

double LinearProgram::objective(std::span<const double> own) const {
  double above = numerator;
  double below = denominator;
  for (std::size_t column = 0; column < own.size(); ++column) {
    above += costs[column].cost * own[column];
    below += costs[column].divisor * own[column];
  }
  return above / below;
}

std::string_view status_name(SolveStatus status) {
  constexpr std::array kNames = {"optimal", "infeasible", "unbounded", "unsolved", "invalid"};
  return kNames[std::to_underlying(status)];
}

void solve_with_highs(const LinearProgram& program, LinearSolution& solution) {
  using Costs = LinearProgram::Costs;
  HighsProgram highs(program);
  const bool fraction = std::ranges::any_of(program.costs, &Costs::divisor);
  // Dinkelbach's iteration, which ends at the first solution that does not lower the fraction.
  for (double ratio = program.ceiling;; ratio = solution.objective) {
    solution.status = highs.minimise([ratio](const Costs& costs) { return costs.cost - ratio * costs.divisor; });
    if (solution.status != SolveStatus::optimal) return;
    highs.read(solution);
    solution.objective = program.objective(solution.own);
    if (!fraction || solution.objective >= ratio - 1e-11 * std::abs(ratio)) break;
  }
  if (std::ranges::none_of(program.costs, &Costs::tie_cost)) return;
  highs.hold_optimum();
  if (highs.minimise(&Costs::tie_cost) == SolveStatus::optimal) highs.read(solution);
}

}  // namespace ledgerwood
