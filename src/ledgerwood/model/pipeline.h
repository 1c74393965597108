// Steps of preparation and then a learner, all fitted to the same training rows and saved as one model.
#pragma once

#include "ledgerwood/model/model.h"

namespace ledgerwood {

class Pipeline : public Learner {
 public:
  // Within a search, pipelines that have the same name, and so the same steps, prepare the same rows only once.
  Pipeline(std::vector<Preparation> steps, LearnerPtr learner, std::string name = {})
      : steps_(std::move(steps)), learner_(std::move(learner)), name_(std::move(name)) {}

  void declare(OptionSet& options) override { learner_->declare(options); }
  ModelPtr fit(const Dataset& data, const Context& context) const override;
  HeldOutFit fit_and_hold_out(const Dataset& data, const Context& context) const override;
  std::vector<ModelPtr> fit_stages(const Dataset& data, std::span<const int> counts,
                                   const Context& context) const override;
  double stopping_share() const override { return learner_->stopping_share(); }
  bool calibrates() const override { return learner_->calibrates(); }

 private:
  struct Prepared;
  std::shared_ptr<const Prepared> prepare(const Dataset& data, const Context& context) const;

  std::vector<Preparation> steps_;
  LearnerPtr learner_;
  std::string name_;
};

// Applies a transform to the training rows that it was fitted to, and to their stopping rows.
Dataset transformed(const Dataset& data, const Transform& transform, const Context& context);

ModelPtr pipeline_of(std::vector<TransformPtr> transforms, ModelPtr model);
ModelPtr load_pipeline(const Json& saved, const Loader& load);

// A step that changes nothing, and adds to the model's description.
Preparation remark(Json description);
ModelPtr described(ModelPtr model, Json description);
TransformPtr load_remark(const Json& saved);

}  // namespace ledgerwood
