#include "ledgerwood/model/pipeline.h"

#include <fmt/format.h>

#include "ledgerwood/base/saved.h"
#include "ledgerwood/model/folds.h"
#include "ledgerwood/model/shared_work.h"

namespace ledgerwood {
namespace {

class PipelineModel : public Model {
 public:
  PipelineModel(std::vector<TransformPtr> transforms, ModelPtr model)
      : transforms_(std::move(transforms)), model_(std::move(model)) {}

  ScoreUnit unit() const override { return model_->unit(); }
  int outputs() const override { return model_->outputs(); }

  std::vector<double> raw_scores(const Inputs& inputs, const Context& context) const override {
    return model_->raw_scores(prepared(inputs, context), context);
  }
  PredictionBand band(const Inputs& inputs, double coverage, const Context& context) const override {
    return model_->band(prepared(inputs, context), coverage, context);
  }

  Explanation explain(const Inputs& inputs, int output, const Context& context) const override {
    std::vector<Inputs> stages{inputs};
    for (const TransformPtr& transform : transforms_) stages.push_back(transform->apply(stages.back(), context));
    Explanation explanation = model_->explain(stages.back(), output, context);
    // Readers know an input by its first values, not by its scaled ones.
    for (Input& input : explanation.inputs.columns) {
      const auto first = std::ranges::find_if(stages, [&](const Inputs& stage) { return stage.find(input.name); });
      if (first != stages.end()) input = *first->find(input.name);
    }
    return explanation;
  }

  Json save() const override {
    Json saved = {{"kind", "pipeline"}, {"transforms", Json::array()}};
    for (const TransformPtr& transform : transforms_) saved["transforms"].push_back(transform->save());
    saved["model"] = model_->save();
    return saved;
  }

  Json describe() const override {
    Json description = model_->describe();
    for (const TransformPtr& transform : transforms_) {
      if (const Json part = transform->describe(); !part.is_null()) description.update(part);
    }
    return description;
  }

 private:
  Inputs prepared(Inputs inputs, const Context& context) const {
    for (const TransformPtr& transform : transforms_) inputs = transform->apply(inputs, context);
    return inputs;
  }

  std::vector<TransformPtr> transforms_;
  ModelPtr model_;
};

class Remark : public Transform {
 public:
  explicit Remark(Json description) : description_(std::move(description)) {}

  Inputs apply(const Inputs& inputs, const Context& /*context*/) const override { return inputs; }
  Json save() const override { return {{"kind", "remark"}, {"description", description_}}; }
  Json describe() const override { return description_; }

 private:
  Json description_;
};

}  // namespace

Dataset transformed(const Dataset& data, const Transform& transform, const Context& context) {
  Dataset result = data.with(transform.apply_to_training(data, context));
  if (data.stopping) {
    result.stopping =
        std::make_shared<const Dataset>(data.stopping->with(transform.apply(data.stopping->inputs, context)));
  }
  return result;
}

struct Pipeline::Prepared {
  std::vector<TransformPtr> transforms;
  Dataset rows;
};

std::shared_ptr<const Pipeline::Prepared> Pipeline::prepare(const Dataset& data, const Context& context) const {
  const auto run_steps = [&] {
    Dataset rows = with_stopping_rows(data, stopping_share(), context.random());
    std::vector<TransformPtr> transforms;
    for (const Preparation& step : steps_) {
      const Context own = context.branch(1 + transforms.size());
      transforms.push_back(step(rows, own));
      rows = transformed(rows, *transforms.back(), own);
    }
    return Prepared{std::move(transforms), SharedWork::pass_on(data, std::move(rows))};
  };
  if (name_.empty()) return std::make_shared<const Prepared>(run_steps());
  return SharedWork::once(data, fmt::format("pipeline {} {} {}", name_, stopping_share(), context.random().bits()),
                          run_steps);
}

ModelPtr Pipeline::fit(const Dataset& data, const Context& context) const {
  return fit_and_hold_out(data, context).model;
}

HeldOutFit Pipeline::fit_and_hold_out(const Dataset& data, const Context& context) const {
  const std::shared_ptr<const Prepared> prepared = prepare(data, context);
  HeldOutFit fitted = learner_->fit_and_hold_out(prepared->rows, context.branch(0));
  if (prepared->rows.rows() != data.rows()) fitted.scores.clear();
  return {pipeline_of(prepared->transforms, fitted.model), std::move(fitted.scores)};
}

std::vector<ModelPtr> Pipeline::fit_stages(const Dataset& data, std::span<const int> counts,
                                           const Context& context) const {
  const std::shared_ptr<const Prepared> prepared = prepare(data, context);
  std::vector<ModelPtr> models = learner_->fit_stages(prepared->rows, counts, context.branch(0));
  for (ModelPtr& model : models) model = pipeline_of(prepared->transforms, model);
  return models;
}

ModelPtr pipeline_of(std::vector<TransformPtr> transforms, ModelPtr model) {
  return std::make_shared<PipelineModel>(std::move(transforms), std::move(model));
}

ModelPtr load_pipeline(const Json& saved, const Loader& load) {
  std::vector<TransformPtr> transforms;
  for (const Json& transform : saved.at("transforms")) transforms.push_back(load.transform(transform));
  return pipeline_of(std::move(transforms), load.model(saved.at("model")));
}

Preparation remark(Json description) {
  return
      [step = std::make_shared<const Remark>(std::move(description))](const Dataset&, const Context&) { return step; };
}

ModelPtr described(ModelPtr model, Json description) {
  return pipeline_of({std::make_shared<Remark>(std::move(description))}, std::move(model));
}

TransformPtr load_remark(const Json& saved) {
  check_saved(saved.at("description").is_object(), "a description");
  return std::make_shared<Remark>(saved.at("description"));
}

}  // namespace ledgerwood
