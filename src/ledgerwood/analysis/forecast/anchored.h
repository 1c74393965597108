// Has a learner predict a value's move from where it stands, in proportion to its size.
//
// Trees predict in steps, so they copy a persistent value badly and cannot leave the range that they were trained on.
// A move over a size is alike for small and large firms, and for a ratio and an amount.
#pragma once

#include "ledgerwood/model/model.h"

namespace ledgerwood {

// The weight of the model of levels, where there is one beside the model of moves.
inline constexpr double kSayOfLevels = 1.0 / 3;

class Anchored : public Learner {
 public:
  // `history` names the inputs that hold the value now and in earlier periods, latest first.
  // `of_levels` may be null. It learns the value itself, and has a third of the say where firms share one scale.
  Anchored(std::vector<std::string> history, LearnerPtr learner, LearnerPtr of_levels)
      : history_(std::move(history)), learner_(std::move(learner)), of_levels_(std::move(of_levels)) {}

  ModelPtr fit(const Dataset& data, const Context& context) const override;

 private:
  std::vector<std::string> history_;
  LearnerPtr learner_;
  LearnerPtr of_levels_;
};

ModelPtr load_anchored(const Json& saved, const Loader& load);

}  // namespace ledgerwood
