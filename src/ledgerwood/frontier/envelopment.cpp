#include "ledgerwood/frontier/envelopment.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace ledgerwood {
namespace {

// How much better than a unit the technology must be for the unit to be left out of the frame.
constexpr double kFrameMargin = 1e-6;

bool is_moved(const UnitSet& units, std::size_t variable, const DeaMethod& method) {
  if (method.measure == DeaMeasure::radial && units.is_bad(variable)) return false;
  return method.orientation == Orientation::none ||
         units.is_input(variable) == (method.orientation == Orientation::input);
}

// Under weak disposal each member also stands idle, using its inputs and producing nothing.
bool has_idle_copies(const UnitSet& units, const DeaMethod& method) {
  return method.weak_disposal && units.bads > 0 && method.returns != ReturnsToScale::crs;
}

}  // namespace

std::vector<double> typical_sizes(const UnitSet& units, std::span<const Row> rows) {
  std::vector<double> sizes(units.width());
  for (const Row row : rows) {
    for (std::size_t v = 0; v < sizes.size(); ++v) sizes[v] += std::abs(units[row][v]);
  }
  for (double& size : sizes) size = size > 0 ? size / static_cast<double>(rows.size()) : 1;
  return sizes;
}

double row_size(std::span<const double> unit, std::size_t variable, std::span<const double> typical) {
  if (unit[variable] != 0) return std::abs(unit[variable]);
  double relative = 0;
  for (std::size_t v = 0; v < unit.size(); ++v) relative = std::max(relative, std::abs(unit[v]) / typical[v]);
  return typical[variable] * (relative > 0 ? relative : 1);
}

void bound_weights(LinearProgram& program, std::size_t row, ReturnsToScale returns) {
  if (returns == ReturnsToScale::crs) return;
  program.right[row] = 1;
  if (returns != ReturnsToScale::vrs) program.add_slack(row, returns == ReturnsToScale::nirs ? 1 : -1, {});
}

double snapped(double score) { return std::abs(score - 1) < 1e-9 ? 1 : score; }

UnitScore no_score(SolveStatus status) {
  return {status, status == SolveStatus::infeasible  ? "no mix of the reference banks is comparable with it"
                  : status == SolveStatus::unbounded ? "the reference banks could better it without limit"
                                                     : "the solver reached no reliable answer"};
}

void tidy_peers(std::vector<FrontierPeer>& peers) {
  std::ranges::sort(peers, {}, &FrontierPeer::unit);
  for (std::size_t i = peers.size(); i-- > 1;) {
    if (peers[i].unit == peers[i - 1].unit) peers[i - 1].weight += std::exchange(peers[i].weight, 0);
  }
  std::erase_if(peers, [](const FrontierPeer& peer) { return peer.weight == 0; });
  std::ranges::sort(peers, {}, [](const FrontierPeer& peer) { return std::pair(-peer.weight, peer.unit); });
}

Technology::Technology(const UnitSet& reference, Rows members, const DeaMethod& chosen)
    : units(reference),
      rows(std::move(members)),
      method(chosen),
      block(0, units.width() + (method.returns == ReturnsToScale::crs ? 0 : 1),
            rows.size() * (has_idle_copies(units, method) ? 2 : 1)),
      typical(typical_sizes(units, rows)),
      best(units.width(), -std::numeric_limits<double>::infinity()) {
  for (std::size_t column = 0; column < block.columns(); ++column) {
    const bool idle = column >= rows.size();
    const std::span<const double> unit = units[rows[idle ? column - rows.size() : column]];
    for (std::size_t v = 0; v < (idle ? units.inputs : unit.size()); ++v) {
      block.at(v, column) = unit[v];
      best[v] = std::max(best[v], units.better(v) * unit[v]);
    }
    if (block.rows() > unit.size()) block.at(unit.size(), column) = 1;
  }
  for (std::size_t v = 0; v < best.size(); ++v) best[v] *= units.better(v);
}

void Envelopment::begin(std::span<const double> unit) {
  direction_.resize(unit.size());
  program_.reset({&technology_.block, 1}, technology_.block.rows());
  program_.excluded = excluded_;
  for (std::size_t v = 0; v < unit.size(); ++v) {
    program_.row_scales[v] = 1 / std::max(row_size(unit, v, technology_.typical), direction_[v]);
    program_.right[v] = unit[v] * program_.row_scales[v];
  }
}

bool Envelopment::held_equal(std::size_t variable) const {
  return technology_.method.weak_disposal && technology_.units.is_bad(variable);
}

UnitScore Envelopment::score(std::span<const double> unit, std::size_t excluded) {
  excluded_ = excluded;
  if (technology_.method.measure != DeaMeasure::sbm) return along_direction(unit);
  UnitScore inside = by_slacks(unit);
  if (inside.status == SolveStatus::infeasible) return by_shortfalls(unit);
  return inside;
}

bool Envelopment::surpasses(std::span<const double> unit) {
  begin(unit);
  for (std::size_t v = 0; v < unit.size(); ++v) {
    if (held_equal(v)) continue;
    const double better = technology_.units.better(v);
    program_.right[v] += better * kFrameMargin * std::abs(program_.right[v]);
    program_.add_slack(v, -better, {});
  }
  bound_weights(program_, unit.size(), technology_.method.returns);
  return simplex_.surely_feasible(program_);
}

// A radial model is the direction of the unit's own inputs, or of its own outputs.
UnitScore Envelopment::along_direction(std::span<const double> unit) {
  const DeaMethod& method = technology_.method;
  const UnitSet& units = technology_.units;
  direction_.assign(unit.size(), 0);
  for (std::size_t v = 0; v < unit.size(); ++v) {
    if (!is_moved(units, v, method)) continue;
    direction_[v] = method.by_range ? std::max(0.0, units.better(v) * (technology_.best[v] - unit[v])) : unit[v];
  }
  begin(unit);
  for (std::size_t v = 0; v < unit.size(); ++v) {
    const double worth = method.slacks == DeaMethod::Slacks::unwanted ? 0
                         : method.slacks == DeaMethod::Slacks::sum    ? 1 / program_.row_scales[v]
                                                                      : 1;
    program_.add_column({.tie_cost = held_equal(v) ? 0 : -worth});
    if (!held_equal(v)) program_.add_entry(v, -units.better(v));
  }
  // Beta may have either sign, so it is the difference of two columns.
  for (const double sign : {1, -1}) {
    if (std::ranges::none_of(direction_, std::identity())) break;
    program_.add_column({.cost = -sign});
    for (std::size_t v = 0; v < unit.size(); ++v) {
      if (direction_[v] != 0) program_.add_entry(v, -sign * units.better(v) * direction_[v] * program_.row_scales[v]);
    }
  }
  bound_weights(program_, unit.size(), method.returns);
  const LinearSolution& solution = simplex_.solve(program_);
  if (solution.status != SolveStatus::optimal) return no_score(solution.status);
  const double beta = snapped(1 - solution.objective) == 1 ? 0 : -solution.objective;
  if (method.orientation != Orientation::output || method.by_range) return read(solution, unit, 1 - beta, beta);
  return 1 + beta > 1e-12 ? read(solution, unit, 1 / (1 + beta), beta) : no_score(SolveStatus::infeasible);
}

// Rows are divided by the unit's own figures, so a slack is already the share that the measure averages.
UnitScore Envelopment::by_slacks(std::span<const double> unit) {
  const DeaMethod& method = technology_.method;
  const UnitSet& units = technology_.units;
  begin(unit);
  program_.numerator = program_.ceiling = 1;
  for (std::size_t v = 0; v < unit.size(); ++v) {
    LinearProgram::Costs costs;
    if (!is_moved(units, v, method)) {
      costs.tie_cost = method.slacks == DeaMethod::Slacks::unwanted ? 0 : -1;
    } else if (unit[v] != 0 && units.is_input(v)) {
      costs.cost = -1.0 / static_cast<double>(units.inputs);
    } else if (unit[v] != 0) {
      costs.divisor = 1.0 / static_cast<double>(units.outputs + units.bads);
    }
    program_.add_slack(v, -units.better(v), costs);
  }
  bound_weights(program_, unit.size(), method.returns);
  const LinearSolution& solution = simplex_.solve(program_);
  if (solution.status != SolveStatus::optimal) return no_score(solution.status);
  return read(solution, unit, snapped(solution.objective), kMissing);
}

// Super-SBM: how much worse the unit could be and still lie beyond the frontier. The fraction is turned over, because
// only its numerator is sure to be positive.
UnitScore Envelopment::by_shortfalls(std::span<const double> unit) {
  const UnitSet& units = technology_.units;
  begin(unit);
  program_.numerator = -1;
  for (std::size_t v = 0; v < unit.size(); ++v) program_.add_slack(v, -units.better(v), {});
  for (std::size_t v = 0; v < unit.size(); ++v) {
    if (unit[v] == 0 || !is_moved(units, v, technology_.method)) continue;
    program_.add_slack(v, units.better(v),
                       units.is_input(v)
                           ? LinearProgram::Costs{.divisor = 1.0 / static_cast<double>(units.inputs)}
                           : LinearProgram::Costs{.cost = 1.0 / static_cast<double>(units.outputs + units.bads)});
  }
  bound_weights(program_, unit.size(), technology_.method.returns);
  const LinearSolution& solution = simplex_.solve(program_);
  if (solution.status != SolveStatus::optimal) return no_score(solution.status);
  // With no peer at all, the unit would be measured against doing nothing.
  if (solution.shared.empty() || solution.objective > -1e-12) return no_score(SolveStatus::infeasible);
  return read(solution, unit, snapped(-1 / solution.objective), kMissing);
}

// The first own columns are the variables' slacks.
UnitScore Envelopment::read(const LinearSolution& solution, std::span<const double> unit, double score,
                            double beta) const {
  UnitScore result{.status = SolveStatus::optimal, .score = score, .beta = beta, .weight_sum = 0};
  for (const auto [column, weight] : solution.shared) result.weight_sum += weight;
  if (technology_.method.slacks == DeaMethod::Slacks::unwanted) return result;
  result.targets.resize(unit.size());
  result.slacks.resize(unit.size());
  result.peers.reserve(solution.shared.size());
  for (const auto [column, weight] : solution.shared) {
    result.peers.push_back({technology_.rows[column % technology_.rows.size()], snapped(weight)});
    for (std::size_t v = 0; v < unit.size(); ++v) result.targets[v] += weight * technology_.block.at(v, column);
  }
  tidy_peers(result.peers);
  for (std::size_t v = 0; v < unit.size(); ++v) {
    result.slacks[v] = solution.own[v] > 1e-8 ? solution.own[v] / program_.row_scales[v] : 0;
    if (std::abs(result.targets[v] - unit[v]) * program_.row_scales[v] < 1e-8) result.targets[v] = unit[v];
  }
  return result;
}

}  // namespace ledgerwood
