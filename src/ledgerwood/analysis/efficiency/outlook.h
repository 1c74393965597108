// Next period's productivity change, forecast from this period's figures and judged by walking forward.
#pragma once

#include "ledgerwood/analysis/efficiency/productivity.h"
#include "ledgerwood/analysis/supervised/explained_trials.h"
#include "ledgerwood/evaluate/errors.h"

namespace ledgerwood {

struct ForecastRival {
  std::string name;
  std::string title;
  Errors errors;
};

// The forecasts made from one period.
struct OutlookSlice {
  std::string name;
  Errors model;
  Errors no_change;
};

// Forecasts and errors are of the log of the index.
struct Outlook {
  Rows origins;  // the banks' rows that forecasts could be made from; the vectors follow them
  std::vector<double> actual;
  ExplainedTrials run;
  Errors errors;
  std::vector<ForecastRival> baselines;  // no change first
  std::vector<OutlookSlice> slices;
};

// Nothing, and a notice, where there is too little history to judge a forecast on.
std::optional<Outlook> forecast_productivity(const Banks& banks, const Productivity& productivity,
                                             const Learner& booster, const std::string& test_from,
                                             const Context& context);
Table outlook_table(const Banks& banks, const Outlook& outlook);

}  // namespace ledgerwood
