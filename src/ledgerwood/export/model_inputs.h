// `ratios --model`: what an exported model takes, for each row of the files.
#pragma once

#include "ledgerwood/analysis/ratios.h"

namespace ledgerwood {

struct ModelInputsOptions {
  void declare(OptionSet& options);

  std::string model;
  RatiosOptions ratios;
};

struct ModelInputs {
  Table table;
  Json summary;
};

ModelInputs model_inputs(std::span<const InputFile> files, const ModelInputsOptions& options, const Context& context);

// The files refer to the result and the context.
std::vector<OutputFile> output_files(const ModelInputs& result, const Context& context);
std::string terminal_summary(const ModelInputs& result);

}  // namespace ledgerwood
