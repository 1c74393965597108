#include "ledgerwood/analysis/efficiency/placer.h"

#include <algorithm>

#include "ledgerwood/analysis/catalogue.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {

void BoosterOptions::declare(OptionSet& options) {
  options.text("learner", learner, "What places banks and forecasts. Auto is boosting with the adaptive step.");
  options.pairs("set", settings, "A setting of that learner, such as learning_rate=1. May be repeated.");
}

LearnerPtr BoosterOptions::build(bool for_groups) const {
  if (!listed(lower_case(learner), "auto|boost")) return make_learner(learner, settings);
  Pairs all{{"adaptive_step", "true"}, {"learning_rate", "0.1"}, {"subsample", "0.5"}, {"max_depth", "3"}};
  // A group may have two or three banks, which leaves none to stop on and little weight for a leaf.
  all.append_range(for_groups ? Pairs{{"n_estimators", "60"}, {"min_child_weight", "0.05"}}
                              : Pairs{{"n_estimators", "300"},
                                      {"min_child_weight", "10"},
                                      {"n_iter_no_change", "20"},
                                      {"validation_fraction", "0.2"}});
  all.append_range(settings);
  return make_learner("boost", all);
}

Inputs Placer::inputs_of(const std::vector<Profile>& profiles) {
  Inputs inputs{profiles.size()};
  for (std::size_t factor = 0; factor < kFactors.size(); ++factor) {
    std::vector<float> values(profiles.size());
    for (std::size_t bank = 0; bank < values.size(); ++bank) values[bank] = static_cast<float>(profiles[bank][factor]);
    inputs.columns.push_back(Input::of_numbers(kFactors[factor].column, std::move(values)));
  }
  return inputs;
}

Placer Placer::fit(const Learner& learner, const std::vector<Profile>& profiles, std::vector<int> groups,
                   const Context& context) {
  Placer placer{groups};
  std::ranges::sort(placer.labels);
  placer.labels.erase(std::ranges::unique(placer.labels).begin(), placer.labels.end());
  if (placer.labels.size() == 1) return placer;
  for (int& group : groups)
    group = static_cast<int>(std::ranges::lower_bound(placer.labels, group) - placer.labels.begin());
  placer.model = learner.fit(
      {inputs_of(profiles), {groups.begin(), groups.end()}, static_cast<int>(placer.labels.size())}, context);
  return placer;
}

std::pair<std::vector<int>, std::vector<double>> Placer::place(const std::vector<Profile>& profiles,
                                                               const Context& context) const {
  const std::size_t banks = profiles.size();
  std::vector groups(banks, labels.front());
  if (!model) return {groups, std::vector(banks, 1.0)};
  const std::vector<double> shares = model->predict(inputs_of(profiles), context);
  std::vector<double> best(banks);
  for (std::size_t label = 0; label < labels.size(); ++label) {
    for (std::size_t bank = 0; bank < banks; ++bank) {
      const double share = labels.size() > 2 ? shares[label * banks + bank]
                           : label == 1      ? shares[bank]
                                             : 1 - shares[bank];
      if (share > best[bank]) std::tie(best[bank], groups[bank]) = std::pair(share, labels[label]);
    }
  }
  return {groups, best};
}

std::vector<Profile> bank_profiles(const Banks& banks, const std::vector<FiveFactors>& factors) {
  std::vector<Profile> profiles(banks.panel().firm_names.size());
  std::vector<double> counts(profiles.size());
  for (const auto [step, found] : std::views::zip(banks.steps, factors)) {
    if (std::isnan(found.dstfp)) continue;
    const std::int32_t bank = banks.panel().firm[step.after];
    for (std::size_t factor = 0; factor < kFactors.size(); ++factor)
      profiles[bank][factor] += std::log(found.*kFactors[factor].field);
    ++counts[bank];
  }
  for (const auto [profile, count] : std::views::zip(profiles, counts)) {
    for (double& sum : profile) sum /= count;
  }
  return profiles;
}

}  // namespace ledgerwood
