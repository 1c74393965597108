// Validation that also explains each tested row, by the model that scored it.
#pragma once

#include "ledgerwood/analysis/supervised/drivers.h"
#include "ledgerwood/analysis/supervised/reasons.h"
#include "ledgerwood/evaluate/validation.h"

namespace ledgerwood {

struct ExplainedTrials {
  std::vector<double> predictions;  // NaN for a row that no trial tested
  Reasons reasons;
  std::vector<Driver> drivers;
};

ExplainedTrials run_explained_trials(const Learner& learner, const Dataset& data, std::span<const Trial> trials,
                                     const Context& context, const TrialVisitor& visit);

// The name of the trial that tests each row. Of the `wanted` rows, those that none tests are counted in a notice.
std::vector<std::string> trial_names(std::span<const Trial> trials, std::size_t rows, std::size_t wanted,
                                     const Context& context);

}  // namespace ledgerwood
