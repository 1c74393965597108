// Second-order gradient boosting (Chen and Guestrin, 2016) on binned inputs.
#pragma once

#include "ledgerwood/learn/loss.h"
#include "ledgerwood/learn/tree_model.h"
#include "ledgerwood/tree/split_finder.h"

namespace ledgerwood {

struct BoostingOptions {
  enum class TreeMethod : std::uint8_t { hist, exact, approx, approx_local, symmetric };

  // For numbers only: put target statistics before it.
  static BoostingOptions symmetric_trees();
  void declare(OptionSet& options);

  LossKind loss = LossKind::automatic;
  double alpha = 0.9;
  int n_estimators = 400;
  double learning_rate = 0.03;
  GrowthOptions growth{.max_depth = 5};
  double subsample = 0.8;
  double colsample_bytree = kMissing;
  int max_bins = kBins;
  int n_iter_no_change = 0;
  double validation_fraction = 0.1;
  TreeMethod tree_method = TreeMethod::hist;
  bool adaptive_step = false;  // after Wei, Ye and Zhang (2021), reconstructed from their prose
};

class Boosting : public Learner {
 public:
  explicit Boosting(BoostingOptions options = {}) : options_(std::move(options)) {}

  void declare(OptionSet& options) override { options_.declare(options); }
  ModelPtr fit(const Dataset& data, const Context& context) const override;
  std::vector<ModelPtr> fit_stages(const Dataset& data, std::span<const int> counts,
                                   const Context& context) const override;
  double stopping_share() const override { return options_.n_iter_no_change > 0 ? options_.validation_fraction : 0; }

  // The trees alone, for callers that want their gains.
  Ensemble grow(const Dataset& all, const Context& context) const;

 private:
  BoostingOptions options_;
};

}  // namespace ledgerwood
