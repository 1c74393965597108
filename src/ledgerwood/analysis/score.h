// `score`: a saved model applied to new files.
#pragma once

#include "ledgerwood/analysis/supervised/fitted_model.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

struct ScoreOptions {
  void declare(OptionSet& options);

  AccountsOptions accounts;
  bool explain = false;
  Pairs what_if;
  std::string peers = "10";  // for a valuation
  std::string text_model;
  Decision decision{.cost_ratio = kMissing};  // the model's own, if not given
};

struct ScoreResult {
  Table predictions;    // a row for each row read, in order
  Table contributions;  // empty unless explained
  Table peers;          // for a valuation
  Json summary;
};

ScoreResult score(const FittedModel& fitted, std::span<const InputFile> files, const ScoreOptions& options,
                  const Context& context);

// The files refer to the result and the context.
std::vector<OutputFile> output_files(const ScoreResult& result, const Context& context);
std::string terminal_summary(const ScoreResult& result);

}  // namespace ledgerwood
