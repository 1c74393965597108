// A weighted sum of models' scores. With one member it is Platt calibration.
#pragma once

#include "ledgerwood/model/model.h"

namespace ledgerwood {

// A forest's vote is often exactly 0 or 1. About one tree's share on each side keeps the odds finite and in order.
inline constexpr double kVoteSmoothing = 0.002;

// Matches inputs by name.
void add_explanation(Explanation& whole, const Explanation& part, double weight);

struct BlendMember {
  std::string name;
  ModelPtr model;
  double weight;
};

// Members have one output. A score that is a probability enters as log-odds.
ModelPtr blend_of(std::vector<BlendMember> members, double intercept);
ModelPtr load_blend(const Json& saved, const Loader& load);

// Raw scores as a blend takes them in: log-odds for classes, and numbers unchanged.
std::vector<double> blend_scores(std::vector<double> raw_scores, ScoreUnit unit);

// For a model that was trained on other total weights of the classes than the real ones. Its scores become log-odds.
ModelPtr restore_base_rates(ModelPtr model, std::span<const double> trained_on, std::span<const double> real);
ModelPtr load_shifted_odds(const Json& saved, const Loader& load);

}  // namespace ledgerwood
