#include "ledgerwood/math/margins.h"

#include <svm.h>

#include <mutex>
#include <set>
#include <stdexcept>

namespace ledgerwood {
namespace {

constexpr std::size_t kFirstRows = 512;
// libsvm takes 16 bytes for each entry of a kernel that is given to it, so this is 100 MB.
constexpr std::size_t kMostTabulatedRows = 2500;

// One list for each row: its kernel with every other, or else its point.
LargeVector<svm_node> nodes_of(const Matrix& points, const Kernel& kernel, bool tabulated) {
  Matrix measured;
  if (tabulated) kernel.measure(points.view(), Matrix(points.view().transposed()), measured);
  const Matrix& values = tabulated ? measured : points;
  LargeVector<svm_node> nodes;
  nodes.reserve(values.rows() * (values.columns() + 2));
  for (std::size_t row = 0; row < values.rows(); ++row) {
    if (tabulated) nodes.push_back({0, static_cast<double>(row + 1)});
    for (int index = 0; const float value : values[row])
      nodes.push_back({++index, tabulated ? kernel.of(value) : value});
    nodes.push_back({-1, 0});
  }
  return nodes;
}

Machine solve_among(const Rows& rows, const MarginProblem& problem, const std::vector<double>& target,
                    std::vector<double> costs) {
  static std::once_flag silenced;
  std::call_once(silenced, svm_set_print_string_function, [](const char*) {});
  const bool tabulated = rows.size() <= kMostTabulatedRows;
  LargeVector<svm_node> nodes = nodes_of(problem.points.take(rows), problem.kernel, tabulated);
  std::vector<svm_node*> lists(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) lists[i] = &nodes[i * (nodes.size() / rows.size())];
  std::array labels{0, 1};
  const svm_parameter settings{.svm_type = costs.empty() ? EPSILON_SVR : C_SVC,
                               .kernel_type = tabulated                    ? PRECOMPUTED
                                              : problem.kernel.degree == 0 ? RBF
                                                                           : POLY,
                               .degree = problem.kernel.degree,
                               .gamma = problem.kernel.gamma,
                               .coef0 = problem.kernel.coef0,
                               .cache_size = 200,
                               .eps = problem.tolerance,
                               .C = problem.c,
                               .nr_weight = static_cast<int>(costs.size()),
                               .weight_label = labels.data(),
                               .weight = costs.data(),
                               .p = problem.epsilon,
                               .shrinking = 1};
  std::vector<double> own_target = take(target, rows);
  const svm_problem posed{static_cast<int>(rows.size()), own_target.data(), lists.data()};
  if (const char* fault = svm_check_parameter(&posed, &settings)) throw std::invalid_argument(fault);
  const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
  const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&posed, &settings));
  // libsvm's margin is positive for whichever label it met first.
  const double sign = costs.empty() || model->label[0] == 1 ? 1 : -1;
  Machine machine{-sign * model->rho[0], std::vector<double>(target.size())};
  for (int i = 0; i < model->l; ++i) machine.weights[rows[model->sv_indices[i] - 1]] = sign * model->sv_coef[0][i];
  return machine;
}

std::vector<double> scores_of(const Machine& machine, const MarginProblem& problem) {
  const Rows support = rows_where(machine.weights.size(), [&](Row row) { return machine.weights[row] != 0; });
  const Matrix transposed(problem.points.take(support).view().transposed());
  std::vector<float> weights(support.size());
  std::ranges::copy(take(machine.weights, support), weights.begin());
  std::vector<double> scores(problem.points.rows(), machine.base);
  problem.context.parallel_chunks(scores.size(), 64, [&](std::size_t begin, std::size_t end) {
    Matrix measured;
    problem.kernel.measure(problem.points.view(begin, end), transposed, measured);
    for (std::size_t row = begin; row < end; ++row)
      scores[row] += problem.kernel.weighted_sum(measured[row - begin], weights);
  });
  return scores;
}

// Evenly spaced, and for classes as many of one label as of the other where there are enough.
std::set<Row> first_rows(const std::vector<double>& target, bool classes) {
  std::set<Row> chosen;
  for (const double label : {0, 1}) {
    const Rows rows = rows_where(target.size(), [&](Row row) { return (classes ? target[row] : row % 2) == label; });
    const std::size_t count = std::min(rows.size(), kFirstRows / 2);
    for (std::size_t i = 0; i < count; ++i) chosen.insert(rows[i * rows.size() / count]);
  }
  return chosen;
}

}  // namespace

void Kernel::measure(MatrixView points, const Matrix& transposed, Matrix& measured) const {
  (degree == 0 ? squared_distances : multiply)(points, transposed, measured);
}

double Kernel::of(float measured) const {
  if (degree == 0) return std::exp(static_cast<float>(-gamma) * measured);
  return degree == 1 ? gamma * measured + coef0 : std::pow(gamma * measured + coef0, degree);
}

double Kernel::weighted_sum(std::span<const float> measured, std::span<const float> weights) const {
  if (degree == 0) return sum_of_decays(measured, static_cast<float>(gamma), weights);
  double sum = 0;
  for (std::size_t i = 0; i < measured.size(); ++i) sum += weights[i] * of(measured[i]);
  return sum;
}

// A row that lies beyond the margin does not affect the solution, and with rare events most do. So the problem is
// solved among a few rows, whose kernel our vector code tabulates, and the worst offenders among the rest are added
// until there are none (Vapnik's chunking). If too many rows matter, libsvm is given them all.
Machine MarginProblem::solve(const std::vector<double>& target, const std::vector<double>& costs) const {
  for (std::set<Row> working = first_rows(target, !costs.empty()); working.size() <= kMostTabulatedRows;) {
    context.check_cancelled();
    Machine machine = solve_among({working.begin(), working.end()}, *this, target, costs);
    const std::vector<double> scores = scores_of(machine, *this);
    const auto offence = [&](Row row) {
      return costs.empty() ? std::abs(target[row] - scores[row]) - epsilon : 1 - (2 * target[row] - 1) * scores[row];
    };
    Rows outside =
        rows_where(target.size(), [&](Row row) { return !working.contains(row) && !std::isnan(scores[row]); });
    std::ranges::stable_sort(outside, std::greater(), offence);
    const std::size_t offenders = std::ranges::count_if(outside, [&](Row row) { return offence(row) > tolerance / 2; });
    if (offenders == 0) return machine;
    // Rows that only just comply are taken too, or each round would find a few more.
    working.insert_range(
        std::span(outside).first(std::min({outside.size(), working.size(), offenders + kFirstRows / 2})));
  }
  return solve_among(all_rows(target.size()), *this, target, costs);
}

}  // namespace ledgerwood
