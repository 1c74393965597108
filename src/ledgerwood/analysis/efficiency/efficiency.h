// `efficiency`: how well each bank is run, how its productivity changes, and which type of performer it is.
#pragma once

#include "ledgerwood/analysis/efficiency/outlook.h"
#include "ledgerwood/analysis/efficiency/types.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

struct EfficiencyOptions {
  void declare(OptionSet& options);

  AccountsOptions accounts;
  FigureOptions figures;
  LevelOptions levels;
  IndexBase base = IndexBase::global;
  TypeOptions types;
  BoosterOptions booster;
  std::string test_from;
};

// The scores of one period, or of all rows where there are no periods.
struct PeriodLevels {
  std::string name;
  Rows rows;
  Rows scored;  // best first
  std::size_t on_frontier = 0;
  double mean = kMissing;
  double median = kMissing;
  double lowest = kMissing;
};

struct EfficiencyResult {
  bool has_types() const { return !types.members.empty(); }

  EfficiencyOptions options;  // settled
  Banks banks;
  Levels levels;
  std::vector<PeriodLevels> periods;
  std::optional<Productivity> productivity;  // with banks and periods
  Types types;
  std::optional<Outlook> outlook;
  Json summary;
};

EfficiencyResult assess_efficiency(std::span<const InputFile> files, const EfficiencyOptions& options,
                                   const Context& context);

// The files refer to the result and the context.
std::vector<OutputFile> output_files(const EfficiencyResult& result, const Context& context);
std::string terminal_summary(const EfficiencyResult& result);

}  // namespace ledgerwood
