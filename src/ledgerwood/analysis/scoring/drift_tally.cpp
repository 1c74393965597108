#include "ledgerwood/analysis/scoring/drift_tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ledgerwood/base/text.h"

namespace ledgerwood {
namespace {

// With fewer rows, chance alone moves the index past its limits.
constexpr std::size_t kRowsForDrift = 200;

}  // namespace

void DriftTally::add(const Inputs& inputs, std::span<const double> predictions, const Context& context) {
  rows_ += inputs.rows;
  context.parallel_for(inputs_.size(),
                       [&](std::size_t i) { fitted_.distributions[i].count(inputs.columns[i], inputs_[i]); });
  const Input scores = score_input(predictions.first(inputs.rows));
  for (auto&& [before, counts] : std::views::zip(fitted_.score_distributions, scores_)) before.count(scores, counts);
}

Json DriftTally::verdict(const Context& context) const {
  if (rows_ < kRowsForDrift) return nullptr;
  std::vector<std::pair<double, std::string>> indices;
  for (const auto& [before, counts, spec] : std::views::zip(fitted_.distributions, inputs_, fitted_.schema.inputs))
    indices.emplace_back(before.index_of_counts(counts), spec.name);
  std::ranges::stable_sort(indices, std::greater(), &std::pair<double, std::string>::first);
  double of_score = INFINITY;
  for (const auto& [before, counts] : std::views::zip(fitted_.score_distributions, scores_))
    of_score = std::min(of_score, before.index_of_counts(counts));
  Json drift = {{"score_psi", of_score}, {"verdict", stability_verdict(of_score)}, {"input_psi", Json::object()}};
  std::vector<std::string> shifted;
  for (const auto& [index, name] : indices) {
    drift["input_psi"][name] = index;
    if (stability_verdict(index) == "shifted") shifted.push_back(name);
  }
  if (!shifted.empty()) {
    context.notice(fmt::format("Drift: {} moved far from training, with a PSI over 0.25: {}.",
                               counted(shifted.size(), "input"), quoted_list(shifted, 5)));
  }
  return drift;
}

}  // namespace ledgerwood
