// How far scored rows lie from a model's training rows. They may come in several lots.
#pragma once

#include "ledgerwood/analysis/supervised/fitted_model.h"

namespace ledgerwood {

// It refers to the model.
class DriftTally {
 public:
  explicit DriftTally(const FittedModel& fitted)
      : fitted_(fitted), inputs_(fitted.distributions.size()), scores_(fitted.score_distributions.size()) {}

  void add(const Inputs& inputs, std::span<const double> predictions, const Context& context);
  // For summary.json, with a notice of the inputs that have shifted. Null if there are too few rows to tell.
  Json verdict(const Context& context) const;

 private:
  const FittedModel& fitted_;
  std::size_t rows_ = 0;
  std::vector<std::vector<double>> inputs_;  // rows by bin, for each of the model's distributions
  std::vector<std::vector<double>> scores_;
};

}  // namespace ledgerwood
