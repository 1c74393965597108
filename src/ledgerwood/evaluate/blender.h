// Chooses among learners and blends them, by how each scores rows that it has not seen.
#pragma once

#include "ledgerwood/model/model.h"

namespace ledgerwood {

// What the prediction of a number stands for. Absolute errors are least at the median, and squared ones at the mean.
enum class Aim : std::uint8_t { median, mean };

// For numbers and for two classes, whose probabilities come out calibrated.
class Blender : public Learner {
 public:
  struct Member {
    std::string name;
    LearnerPtr learner;
  };

  Blender(std::vector<Member> members, int folds, Aim aim = Aim::mean)
      : members_(std::move(members)), folds_(folds), aim_(aim) {}

  ModelPtr fit(const Dataset& data, const Context& context) const override {
    return fit_and_hold_out(data, context).model;
  }
  HeldOutFit fit_and_hold_out(const Dataset& data, const Context& context) const override;
  bool calibrates() const override { return true; }

 private:
  std::vector<Member> members_;
  int folds_;
  Aim aim_;
};

}  // namespace ledgerwood
