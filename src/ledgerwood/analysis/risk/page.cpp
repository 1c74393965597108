// The report of a validated risk model.
#include <fmt/format.h>

#include "ledgerwood/analysis/model_section.h"
#include "ledgerwood/analysis/risk/parts.h"
#include "ledgerwood/analysis/supervised/stability.h"
#include "ledgerwood/analysis/supervised/text_map.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/report/format.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

std::size_t events_in(const Scored& scored) { return std::ranges::count(scored.outcomes, 1.0); }

Grid metric_grid(const RiskResult& result) {
  struct Line {
    Metric metric;
    const char* name;
    const char* meaning;
  };
  using enum Metric;
  constexpr std::array kLines = {
      Line{auc, "AUC", "The chance that an event outranks another row; 0.5 is guessing"},
      Line{average_precision, "Average precision", "The share of flags that are right, over all thresholds"},
      Line{ks, "KS", "The widest gap between the two outcomes' score distributions"},
      Line{brier, "Brier score", "The mean squared error of the probabilities; lower is better"},
      Line{log_loss, "Log loss", "Lower is better, and confident mistakes count most"},
      Line{accuracy, "Accuracy", "The share of rows decided rightly; compare it with the next line"},
      Line{precision, "Precision", "The share of flags that are right"},
      Line{recall, "Recall", "The share of events caught"},
      Line{f1, "F1", "The harmonic mean of precision and recall"},
      Line{type_1_error, "Type I error", "The share of events missed"},
      Line{type_2_error, "Type II error", "The share of other rows flagged"},
      Line{cost, "Cost", "For each row, in false alarms; lower is better"}};
  const Rival& logit = result.baselines.front();
  Grid grid{"Held-out figures, with 95% intervals", {"Measure", "Model", logit.title, "Meaning"}};
  for (const auto& [metric, name, meaning] : kLines) {
    grid.rows.push_back(
        {name, with_interval(result.assessment[metric]), with_interval(logit.assessment[metric]), meaning});
    if (metric != accuracy) continue;
    const double rate = result.assessment[base_rate].value;
    grid.rows.push_back({"Accuracy of flagging no one", fixed(1 - rate), fixed(1 - rate),
                         fmt::format("The base rate is {}", percent(rate))});
  }
  return grid;
}

Grid rival_grid(std::string caption, const std::vector<Rival>& rivals, bool timed) {
  Grid grid{std::move(caption),
            {"Scored by", "Rows", "AUC", "The model's lead in AUC", "Average precision", "Brier score",
             "Hits in the top 1%"}};
  if (timed) grid.header.emplace_back("Seconds");
  for (const Rival& rival : rivals) {
    grid.rows.push_back({rival.title, with_commas(rival.scored.scores.size()),
                         with_interval(rival.assessment[Metric::auc]), with_interval(rival.auc_lead),
                         fixed(rival.assessment[Metric::average_precision].value),
                         fixed(rival.assessment[Metric::brier].value, 4), fixed(rival.top.hits, 0)});
    if (timed) grid.rows.back().push_back(fixed(rival.seconds, 1));
  }
  return grid;
}

Grid slice_grid(std::string caption, std::string heading, std::span<const Slice> slices, std::string_view groups) {
  Grid grid{std::move(caption),
            {std::move(heading), "Rows", "Events", "AUC", "Predicted rate", "Observed rate", "Top 1%: hits",
             "precision", "recall", "NDCG"}};
  for (const auto& [name, scored, assessment, top, group] : slices) {
    if (!listed(group, groups)) continue;
    grid.rows.push_back({name, with_commas(scored.scores.size()), with_commas(events_in(scored)),
                         with_interval(assessment[Metric::auc]), percent(assessment[Metric::mean_probability].value),
                         percent(assessment[Metric::base_rate].value),
                         fmt::format("{} (of {})", readable(top.hits), top.reviewed), percent(top.precision),
                         percent(top.recall), fixed(top.ndcg)});
  }
  return grid;
}

Section slices_section(const RiskResult& result) {
  Section section{"By period and kind of firm"};
  for (Grid grid :
       {slice_grid("By year", "Year", result.slices, "year"), slice_grid("By fold", "Fold", result.slices, "fold"),
        slice_grid("By assets and profit", "Firms", result.slices, "size|profit"),
        slice_grid("By industry", "Industry", result.slices, "industry")}) {
    if (!grid.rows.empty()) section.parts.emplace_back(std::move(grid));
  }
  return section;
}

Section performance_section(const RiskResult& result) {
  Section section{"How well it ranks"};
  section.parts.append_range(ranking_charts(result));
  section.parts.emplace_back(metric_grid(result));
  section.parts.emplace_back(
      rival_grid("Baselines. The lead is measured on the rows that both score.", result.baselines, false));
  if (!result.leaderboard.empty()) {
    section.parts.emplace_back(
        rival_grid("Leaderboard, on the same folds. This model's time includes its final fit and explanations.",
                   result.leaderboard, true));
  }
  return section;
}

Section decision_section(const RiskResult& result) {
  Grid costs{"Other cost ratios",
             {"A miss, in false alarms", "Threshold", "Caught", "Missed", "False alarms", "Cost for 100 rows",
              "Cost of flagging all or none"}};
  for (const double ratio : {10.0, 20.0, 35.0, 50.0, 100.0}) {
    const Confusion at = confusion(result.scored, {ratio});
    const double naive = std::min(ratio * (at.caught + at.missed), at.false_alarms + at.cleared) / at.rows();
    costs.rows.push_back({readable(ratio), percent(Decision{ratio}.threshold()), readable(at.caught),
                          readable(at.missed), readable(at.false_alarms), fixed(100 * at.cost(ratio), 1),
                          fixed(100 * naive, 1)});
  }
  return {"Whom to flag", {cost_chart(result), confusion_chart(result), costs}};
}

Section calibration_section(const RiskResult& result) {
  const CalibrationCheck& check = result.calibration;
  Grid grades{"Risk grades. A small p-value means that a grade's probabilities were off.",
              {"Grade", "Probability", "Rows", "Events", "Predicted rate", "Observed rate", "p-value"}};
  for (const GradeCheck& grade : check.grades) {
    grades.rows.push_back({grade.grade, fmt::format("{} to {}", percent(grade.from), percent(grade.to)),
                           with_commas(grade.rows), with_commas(grade.events), percent(grade.predicted),
                           percent(grade.observed), fixed(grade.p_value)});
  }
  Chart chart = calibration_chart(result);
  chart.wide = true;
  return {"Whether the probabilities hold",
          {Paragraph{fmt::format(
               "The mean prediction is {} and the observed rate {}. The calibration slope is {} and the intercept {}, "
               "where 1 and 0 are perfect.",
               percent(result.assessment[Metric::mean_probability].value),
               percent(result.assessment[Metric::base_rate].value), fixed(check.slope, 2), fixed(check.intercept, 2))},
           chart, grades}};
}

Section audit_section(const RiskResult& result) {
  constexpr std::array kLevels = {"Clear", "Note", "Warning"};
  Grid checks{"Checks for leaks", {"Result", "Finding"}};
  for (const Finding& finding : result.findings)
    checks.rows.push_back({kLevels[std::to_underlying(finding.level)], finding.text});
  for (const auto& [why, what] :
       {std::pair{LeftOut::Why::identifier, "identifiers"}, {LeftOut::Why::copy_of_target, "copies of the label"}}) {
    std::vector<std::string> names;
    for (const LeftOut& entry : result.study.left_out) {
      if (entry.why == why) names.push_back(entry.name);
    }
    checks.rows.push_back({names.empty() ? "Clear" : "Note",
                           names.empty() ? fmt::format("No {} were found among the columns.", what)
                                         : fmt::format("Left out as {}: {}.", what, quoted_list(names, 20))});
  }
  Section section{"Audit", {checks}};
  if (result.flatteries.empty()) return section;
  const double honest = result.assessment[Metric::auc].value;
  Grid wrong{"What the wrong protocols would have claimed. Do not quote these.",
             {"Protocol", "Its AUC", "Honest AUC", "Difference"}};
  for (const Flattery& flattery : result.flatteries)
    wrong.rows.push_back({flattery.title, fixed(flattery.auc), fixed(honest), fixed(flattery.auc - honest)});
  section.parts.emplace_back(wrong);
  return section;
}

Section risk_method_section(const RiskResult& result) {
  const Study& study = result.study;
  return method_section(
      study.accounts, result.summary,
      {fmt::format("The event is '{}' in column '{}'. The learner is '{}', on {}.", study.classes[1], study.target,
                   result.options.study.recipe.learner, counted(study.schema.inputs.size(), "input")),
       result.protocol.description,
       "Everything that learns, calibration included, is fitted again on each trial's training rows.",
       "The saved model is fitted to all labelled rows.",
       fmt::format("Intervals come from a bootstrap over {}.", study.accounts.panel.has_firms() ? "firms" : "rows")});
}

Section risk_limits_section(const RiskResult& result) {
  std::vector<std::string> limits{
      fmt::format("The evidence rests on {}.", counted(events_in(result.scored), result.options.kind.event)),
      "Probabilities take this file's base rate as the real one. In a matched sample they are too high."};
  if (result.options.kind.misstatement)
    limits.emplace_back(
        "Labels mark the misstatements that were found. A high score is a reason to review, and no evidence of fraud.");
  return limits_section(result.protocol, std::move(limits));
}

}  // namespace

Page risk_page(const RiskResult& result) {
  const Assessment& model = result.assessment;
  const auto interval = [&](Metric metric) {
    return fmt::format("{} to {}", fixed(model[metric].low), fixed(model[metric].high));
  };
  const auto [verdict, caution] = risk_verdict(result);
  const std::string_view event = result.options.kind.event;
  const bool dated = result.study.accounts.panel.has_time();
  Page page{
      std::string(result.options.kind.title),
      fmt::format("{}: {} held out, with {}", result.study.accounts.table.source, counted(result.judged.size(), "row"),
                  counted(events_in(result.scored), event)),
      verdict,
      caution,
      {{"AUC", fixed(model[Metric::auc].value), interval(Metric::auc)},
       {"Average precision", fixed(model[Metric::average_precision].value), interval(Metric::average_precision)},
       {fmt::format("Share of {}s caught", event), percent(model[Metric::recall].value),
        fmt::format("with {} of others flagged", percent(model[Metric::type_2_error].value))},
       {"Mean probability", percent(model[Metric::mean_probability].value),
        fmt::format("base rate {}", percent(model[Metric::base_rate].value))}},
      {performance_section(result),
       slices_section(result),
       calibration_section(result),
       stability_section(result.summary["stability"]),
       decision_section(result),
       drivers_section(result.drivers,
                       result.fitted.model->unit() == ScoreUnit::probability ? "probability" : "log-odds"),
       {"Riskiest firms",
        {review_grid(result.review,
                     dated ? "In the latest period. review.csv has them all." : "review.csv has them all.", true)}},
       profile_section(result),
       audit_section(result),
       text_map_section(result.summary["model"]),
       model_section(result.summary["model"]),
       risk_method_section(result),
       risk_limits_section(result)}};
  return page;
}

}  // namespace ledgerwood
