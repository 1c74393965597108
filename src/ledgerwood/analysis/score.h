// `score`: a saved model applied to new files.
#pragma once

#include "ledgerwood/analysis/scoring/drift_tally.h"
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
  double piece_size = 32;
  Decision decision{.cost_ratio = kMissing};  // the model's own, if not given
};

struct ScoreResult {
  Table predictions;    // a row for each row read, in order
  Table contributions;  // empty unless explained
  Table peers;          // for a valuation
  Json summary;
};

// The steps of `score`, which may be repeated for each piece of a file. It refers to the model and the options.
class Scoring {
 public:
  // The rows that a row's result depends on.
  enum class Scope : std::uint8_t { row, firm, table };

  Scoring(const FittedModel& fitted, const ScoreOptions& options);

  Scope scope() const;
  const std::string& firm_column() const { return accounts_.id.empty() ? schema_.id_column : accounts_.id; }

  Table read(std::span<const InputFile> files, const ReadOptions& reading, const Context& context) const;
  ScoreResult apply(Table table, Row rows_before, const Context& context);
  // Adds the drift of every row so far, the notices and the options.
  void finish(Json& summary, const Context& context) const;

 private:
  const FittedModel& fitted_;
  const ScoreOptions& options_;
  Schema schema_;
  AccountsOptions accounts_;
  DriftTally drift_;
};

ScoreResult score(const FittedModel& fitted, std::span<const InputFile> files, const ScoreOptions& options,
                  const Context& context);

// The files refer to the result and the context.
std::vector<OutputFile> output_files(const ScoreResult& result, const Context& context);
std::string terminal_summary(const ScoreResult& result);

}  // namespace ledgerwood
