#include "ledgerwood/frontier/free_disposal.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ledgerwood {
namespace {

constexpr double kIncomparable = std::numeric_limits<double>::infinity();

// Theta or 1 / phi against one peer, or kIncomparable once it is sure to be over the limit.
double score_against(const UnitSet& units, std::span<const double> unit, std::span<const double> peer, bool by_inputs,
                     double limit) {
  double score = 0;
  for (std::size_t v = 0; v < unit.size(); ++v) {
    if ((by_inputs ? units.is_input(v) : units.is_output(v)) && unit[v] > 0) {
      score = std::max(score, by_inputs ? peer[v] / unit[v] : unit[v] / peer[v]);
      if (score > limit) return kIncomparable;
    } else if (units.better(v) * (peer[v] - unit[v]) < 0) {
      return kIncomparable;
    }
  }
  return score;
}

}  // namespace

Rows undominated(const UnitSet& units, Rows rows) {
  // A unit's merit is at least that of any that it dominates, so each need only be checked against those kept so far.
  const std::vector<double> typical = typical_sizes(units, rows);
  std::vector<double> merit(units.size());
  for (const Row row : rows) {
    for (std::size_t v = 0; v < units.width(); ++v) merit[row] += units.better(v) * units[row][v] / typical[v];
  }
  std::ranges::stable_sort(rows, std::greater(), [&](Row row) { return merit[row]; });
  Rows kept;
  for (const Row row : rows) {
    const auto dominates = [&](Row other) {
      for (std::size_t v = 0; v < units.width(); ++v) {
        if (units.better(v) * (units[other][v] - units[row][v]) < 0) return false;
      }
      return true;
    };
    if (std::ranges::none_of(kept, dominates)) kept.push_back(row);
  }
  std::ranges::sort(kept);
  return kept;
}

UnitScore score_by_free_disposal(const Technology& technology, std::span<const double> unit, std::size_t excluded) {
  const UnitSet& units = technology.units;
  const bool by_inputs = technology.method.orientation == Orientation::input;
  // The lowest score wins, and then the peer that leaves the most slack.
  std::pair best(kIncomparable, 0.0);
  Row peer = 0;
  for (std::size_t place = 0; place < technology.rows.size(); ++place) {
    const std::span<const double> other = units[technology.rows[place]];
    std::pair found(score_against(units, unit, other, by_inputs, best.first), 0.0);
    if (place == excluded || found.first == kIncomparable) continue;
    for (std::size_t v = 0; v < unit.size(); ++v) {
      const bool plain = technology.method.slacks == DeaMethod::Slacks::sum;
      found.second -= units.better(v) * other[v] / (plain ? 1 : row_size(unit, v, technology.typical));
    }
    if (found >= best) continue;
    best = found;
    peer = technology.rows[place];
  }
  const double score = best.first;
  if (score == kIncomparable) return no_score(SolveStatus::infeasible);
  UnitScore result{SolveStatus::optimal, {}, score, by_inputs ? 1 - score : 1 / score - 1, 1, {{peer, 1}}};
  result.targets.assign_range(units[peer]);
  for (std::size_t v = 0; v < unit.size(); ++v) {
    const double factor = by_inputs ? (units.is_input(v) ? score : 1) : (units.is_output(v) ? 1 / score : 1);
    const double slack = units.better(v) * (result.targets[v] - factor * unit[v]);
    result.slacks.push_back(slack > 1e-8 * std::abs(unit[v]) ? slack : 0);
  }
  return result;
}

}  // namespace ledgerwood
