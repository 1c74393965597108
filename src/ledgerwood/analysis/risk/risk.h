// `distress` and `fraud`: the probability of a rare event, with the evidence for it.
#pragma once

#include <optional>

#include "ledgerwood/analysis/supervised/drivers.h"
#include "ledgerwood/analysis/supervised/fitted_model.h"
#include "ledgerwood/evaluate/audit.h"
#include "ledgerwood/evaluate/grades.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

// All that differs between the two.
struct RiskKind {
  std::string_view verb;
  std::string_view title;
  std::string_view event;  // "failure"
  bool misstatement;
};
inline constexpr RiskKind kDistress{"distress", "Bankruptcy risk", "failure", false};
inline constexpr RiskKind kFraud{"fraud", "Statement fraud risk", "misstatement", true};

struct RiskOptions {
  explicit RiskOptions(RiskKind what = kDistress);
  void declare(OptionSet& options);

  RiskKind kind;
  StudyOptions study;
  ProtocolOptions protocol;
  Decision decision;
  std::vector<std::string> challengers;
  bool compare = false;
  std::vector<std::string> compare_learners;
  Pairs groups;
  bool audit = false;
};

// Another way of scoring the held-out rows, set against the model on the rows that both score.
struct Rival {
  std::string name;
  std::string title;
  Scored scored;
  Assessment assessment;
  Estimate auc_lead;  // the model's, over this rival
  Estimate average_precision_lead;
  TopShare top;               // the mean over periods
  double seconds = kMissing;  // for the leaderboard
};

// The held-out rows of one segment, or of one fold where there are no periods.
struct Slice {
  std::string name;
  Scored scored;
  Assessment assessment;
  TopShare top;
  std::string group;  // "fold", or as in RowSegment
};

// What a tempting but wrong protocol would have reported.
struct Flattery {
  std::string name;
  std::string title;
  double auc;
};

// Vectors by row follow the study's rows.
struct RiskResult {
  RiskOptions options;
  Study study;
  Protocol protocol;
  FittedModel fitted;
  std::vector<double> predictions;  // NaN for a row that only trained
  std::vector<std::string> trials;  // the name of the trial that scored each row
  Reasons reasons;
  std::vector<Driver> drivers;

  Rows judged;  // the held-out rows with labels
  Scored scored;
  Assessment assessment;
  CalibrationCheck calibration;
  std::vector<Slice> slices;
  TopShare top;
  std::vector<Rival> baselines;    // the logit first
  std::vector<Rival> leaderboard;  // other learners and groups of inputs
  std::vector<Finding> findings;
  std::vector<Flattery> flatteries;

  Table prediction_table;
  Table review;  // the latest rows, riskiest first
  Json summary;
};

RiskResult assess_risk(std::span<const InputFile> files, const RiskOptions& options, const Context& context);

// The files refer to the result and the context.
std::vector<OutputFile> output_files(const RiskResult& result, const Context& context);
std::string terminal_summary(const RiskResult& result);

}  // namespace ledgerwood
