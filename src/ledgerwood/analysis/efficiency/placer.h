// The booster that learns groups of banks from their profiles, so that it can place other banks.
#pragma once

#include <array>

#include "ledgerwood/analysis/efficiency/productivity.h"
#include "ledgerwood/model/model.h"

namespace ledgerwood {

// A bank's mean log of each of kFactors.
using Profile = std::array<double, kFactors.size()>;

struct BoosterOptions {
  void declare(OptionSet& options);
  // The paper's booster, unless another learner is named. The user's settings come after its own.
  LearnerPtr build(bool for_groups) const;

  std::string learner = "auto";
  Pairs settings;
};

struct Placer {
  static Placer fit(const Learner& learner, const std::vector<Profile>& profiles, std::vector<int> groups,
                    const Context& context);
  static Inputs inputs_of(const std::vector<Profile>& profiles);

  // Each bank's likeliest group, and its probability.
  std::pair<std::vector<int>, std::vector<double>> place(const std::vector<Profile>& profiles,
                                                         const Context& context) const;

  std::vector<int> labels;  // the group that each of the model's classes stands for
  ModelPtr model;           // null if there is only one
};

// One for each of the panel's firms, and NaN for one that has no factors.
std::vector<Profile> bank_profiles(const Banks& banks, const std::vector<FiveFactors>& factors);

}  // namespace ledgerwood
