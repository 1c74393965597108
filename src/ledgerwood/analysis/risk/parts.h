// The stages of a risk analysis, each of which reads what the earlier ones put in the result.
#pragma once

#include "ledgerwood/analysis/risk/risk.h"
#include "ledgerwood/analysis/supervised/listing.h"
#include "ledgerwood/analysis/supervised/report_parts.h"

namespace ledgerwood {

inline constexpr double kTopShare = 0.01;

// Those of the rows that have a score.
Scored scored_rows(const Study& study, const Rows& rows, const std::vector<double>& scores, bool probabilities);
// Each period's top share, with hits added up and the rest averaged over periods that have an event.
TopShare mean_top_share(const Study& study, const Rows& rows, const std::vector<double>& scores);

// Checks the options that the later stages use, so that a typing slip does not surface after the long fit.
void check_rival_options(const RiskResult& result);
std::vector<Rival> score_baselines(const RiskResult& result, const Context& context);
std::vector<Rival> run_leaderboard(const RiskResult& result, double model_seconds, const Context& context);
std::vector<Flattery> run_wrong_protocols(const RiskResult& result, const Context& context);

// A classic score that the accounts allow, turned so that higher is riskier.
struct ClassicScore {
  std::string name;
  std::string title;
  std::vector<double> risk;
};
std::vector<ClassicScore> classic_risk_scores(const Accounts& accounts, RiskKind kind);

// Each firm's latest row within a year of the last, or every row without periods, riskiest first.
Table review_list(const Accounts& accounts, const Table& by_row);

Json risk_summary(const RiskResult& result, const Context& context);
// The answer first, and whether it is a warning.
std::pair<std::vector<std::string>, bool> risk_verdict(const RiskResult& result);
Page risk_page(const RiskResult& result);
Grid review_grid(const Table& review, std::string caption, bool probabilities);

std::vector<Chart> ranking_charts(const RiskResult& result);
Chart calibration_chart(const RiskResult& result);
Chart cost_chart(const RiskResult& result);
Chart confusion_chart(const RiskResult& result);
Section profile_section(const RiskResult& result);

}  // namespace ledgerwood
