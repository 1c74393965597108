// Everything in model.lw: how to read a file, the whole fitted pipeline, and how to act on its scores.
#pragma once

#include <ostream>

#include "ledgerwood/analysis/supervised/reasons.h"
#include "ledgerwood/analysis/supervised/study.h"
#include "ledgerwood/evaluate/drift.h"
#include "ledgerwood/evaluate/metrics.h"

namespace ledgerwood {

struct FittedModel {
  // `training` holds the rows that the model was fitted to.
  static FittedModel of(const Study& study, ModelPtr model, const Dataset& training, Decision decision,
                        const Context& context);
  static FittedModel open(const InputFile& file);
  void write(std::ostream& out) const;

  Schema schema;
  std::string target;
  std::vector<std::string> classes;
  ModelPtr model;
  Decision decision;  // for two classes
  TypicalValues typical;
  std::vector<Distribution> distributions;  // of each input in training
  // Of the training rows' scores, which are sharper than new ones, and of any held-out scores, which come from other
  // fits. Neither is exact, so scores have drifted only if they differ from both.
  std::vector<Distribution> score_distributions;
};

// The document in a model file of any kind.
Json read_model(const InputFile& file);
// What FittedModel::open gives, for a document that has been read already.
FittedModel load_fitted_model(const Json& saved, const InputFile& file);

void declare_decision(Decision& decision, OptionSet& options);

// Predictions as an input, to measure their drift.
Input score_input(std::span<const double> predictions);

// `grade` and `flag` for probabilities.
std::vector<Column> decision_columns(std::span<const double> probabilities, Decision decision);

}  // namespace ledgerwood
