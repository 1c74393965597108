// `train`: one fit to every labelled row, with no validation.
#pragma once

#include "ledgerwood/analysis/supervised/fitted_model.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

struct TrainOptions {
  void declare(OptionSet& options);

  StudyOptions study;
  Task task = Task::automatic;
  Decision decision;
};

struct TrainResult {
  FittedModel fitted;
  std::string learner;
};

TrainResult train(std::span<const InputFile> files, const TrainOptions& options, const Context& context);

// model.lw, which refers to the result.
std::vector<OutputFile> output_files(const TrainResult& result, const Context& context);
std::string terminal_summary(const TrainResult& result);

}  // namespace ledgerwood
