#include "ledgerwood/analysis/supervised/explained_trials.h"

#include <fmt/format.h>

#include "ledgerwood/base/text.h"

namespace ledgerwood {

ExplainedTrials run_explained_trials(const Learner& learner, const Dataset& data, std::span<const Trial> trials,
                                     const Context& context, const TrialVisitor& visit) {
  constexpr std::size_t kChartRows = 700;
  std::size_t tested = 0;
  for (const Trial& trial : trials) tested += trial.test.size();
  ExplainedTrials run{.reasons = Reasons(data.rows(), data.classes == 0 ? ScoreUnit::target : ScoreUnit::log_odds)};
  std::vector<DriverTally> tallies(trials.size());
  const auto explain = [&](std::size_t k, const ModelPtr& model, const Dataset& training) {
    visit(k, model, training);
    if (trials[k].test.empty()) return;
    const TypicalValues typical = typical_values(*model, training.inputs, context);
    explain_in_pieces(*model, data.inputs, trials[k].test, context,
                      [&](std::span<const Row> rows, const Explanation& explanation) {
                        run.reasons.record(rows, explanation, typical);
                        tallies[k].add(rows, explanation, (tested / kChartRows) | 1);
                      });
  };
  run.predictions = run_trials(learner, data, trials, "Fitting and validating", context, explain);
  run.drivers = DriverTally::ranked(tallies);
  return run;
}

std::vector<std::string> trial_names(std::span<const Trial> trials, std::size_t rows, std::size_t wanted,
                                     const Context& context) {
  std::vector<std::string> names(rows);
  for (const Trial& trial : trials) {
    for (const Row row : trial.test) names[row] = trial.name;
    wanted -= trial.test.size();
  }
  if (wanted > 0)
    context.notice(fmt::format("There is no prediction for {} that only trained.", counted(wanted, "row")));
  return names;
}

}  // namespace ledgerwood
