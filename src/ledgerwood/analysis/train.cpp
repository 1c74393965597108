#include "ledgerwood/analysis/train.h"

#include <fmt/format.h>

#include "ledgerwood/analysis/model_section.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/evaluate/validation.h"

namespace ledgerwood {

void TrainOptions::declare(OptionSet& options) {
  study.declare(options);
  options.choice(
      "task", task, {"auto", "event", "classes", "number"},
      "What the target is. Auto takes 0/1 and yes/no as an event, other text as classes, and else a number.");
  declare_decision(decision, options);
}

TrainResult train(std::span<const InputFile> files, const TrainOptions& options, const Context& context) {
  const LearnerPtr learner = build_learner(options.study.recipe);
  const Study study = prepare_study(load_accounts(files, options.study.for_reading(options.task), context),
                                    options.study, options.task, {}, context);
  Trial trial = final_trial(study.data, {});
  trial.test.clear();
  FittedModel fitted;
  run_trials(*learner, study.data, {&trial, 1}, "Fitting", context,
             [&](std::size_t, const ModelPtr& model, const Dataset& training) {
               fitted = FittedModel::of(study, model, training, options.decision, context);
             });
  return {std::move(fitted), options.study.recipe.learner};
}

std::vector<OutputFile> output_files(const TrainResult& result, const Context& /*context*/) {
  return {{"model.lw", [&result](std::ostream& out) { result.fitted.write(out); }}};
}

std::string terminal_summary(const TrainResult& result) {
  const FittedModel& fitted = result.fitted;
  return fmt::format("Fitted '{}' to '{}' on {}. It was not validated.\n", result.learner, fitted.target,
                     counted(fitted.schema.inputs.size(), "input")) +
         model_rules(fitted.model->describe());
}

}  // namespace ledgerwood
