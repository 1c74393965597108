// The `ratios` analysis: trailing items, ratios and classic scores for each firm and period.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ledgerwood/analysis/accounts.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

struct RatiosOptions {
  void declare(OptionSet& options);

  AccountsOptions accounts;
  std::vector<std::string> only;
  std::string as_of;
};

struct RatiosResult {
  Table ratios;  // id, time, the figures, and then industry, public and row
  Json summary;
};

RatiosResult compute_ratios(std::span<const InputFile> files, const RatiosOptions& options, const Context& context);

// ratios.csv, reasons.csv and summary.json. They refer to the result.
std::vector<OutputFile> output_files(const RatiosResult& result, const Context& context);

std::string terminal_summary(const RatiosResult& result);

}  // namespace ledgerwood
