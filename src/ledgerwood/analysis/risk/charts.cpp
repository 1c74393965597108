// The charts of how well a risk model ranks, and of what acting on it costs.
#include "ledgerwood/report/charts.h"

#include <fmt/format.h>

#include "ledgerwood/analysis/risk/parts.h"
#include "ledgerwood/math/statistics.h"
#include "ledgerwood/report/format.h"

namespace ledgerwood {
namespace {

using Pair = std::array<double, 2>;

// A point is kept each time the curve has moved a visible distance.
template <class Place>
Json curve(std::string_view name, const Scored& scored, std::vector<double> x, std::vector<double> y, Place place) {
  const std::vector<OperatingPoint> all = operating_points(scored);
  for (const OperatingPoint& point : all) {
    const auto [across, up] = place(point.counts);
    if (!x.empty() && std::abs(across - x.back()) + std::abs(up - y.back()) < 0.004 && &point != &all.back()) continue;
    x.push_back(across);
    y.push_back(up);
  }
  return line(name, x, y);
}

double recall(const Confusion& at) { return at.caught / (at.caught + at.missed); }

void as_percent(Chart& chart, std::initializer_list<const char*> axes) {
  for (const char* axis : axes) chart.layout[axis]["tickformat"] = "~%";
}

// Ticks at 1, 3, 10 and so on, which plotly.js does not give a logarithmic axis by itself.
void as_log_percent(Chart& chart, const char* axis) {
  chart.layout[axis]["type"] = "log";
  chart.layout[axis]["tickvals"] = {0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1};
  as_percent(chart, {axis});
}

}  // namespace

std::vector<Chart> ranking_charts(const RiskResult& result) {
  const std::string caught = fmt::format("Share of {}s caught", result.options.kind.event);
  Chart roc = xy_chart("ROC curve", "Nearer the top left is better.", "Share of other rows flagged", caught);
  Chart precision =
      xy_chart("Precision and recall", "Nearer the top right is better.", caught, "Share of flags that are right");
  const auto add = [&](std::string_view name, const Scored& scored) {
    roc.traces.push_back(curve(name, scored, {0}, {0}, [](const Confusion& at) {
      return Pair{at.false_alarms / (at.false_alarms + at.cleared), recall(at)};
    }));
    precision.traces.push_back(curve(name, scored, {}, {}, [](const Confusion& at) {
      return Pair{recall(at), at.caught / (at.caught + at.false_alarms)};
    }));
  };
  add("Model", result.scored);
  add("Logit", result.baselines.front().scored);
  // More than the best of the rest would hide the curves that matter.
  const auto rest = std::span(result.baselines).subspan(1);
  const Rival& best = *std::ranges::min_element(rest, {}, [](const Rival& rival) { return rival.auc_lead.value; });
  if (best.name != "base_rate") add(best.title.substr(0, best.title.find(',')), best.scored);
  const double rate = result.assessment[Metric::base_rate].value;
  roc.traces.push_back(reference_line("Chance", Pair{0, 1}, Pair{0, 1}));
  precision.traces.push_back(reference_line("Chance", Pair{0, 1}, Pair{rate, rate}));
  as_percent(roc, {"xaxis", "yaxis"});
  as_percent(precision, {"xaxis", "yaxis"});
  return {roc, precision};
}

Chart calibration_chart(const RiskResult& result) {
  Chart chart = xy_chart("Calibration", "One point a grade. On the line, probabilities match what happened.",
                         "Mean predicted probability", "Observed rate");
  std::vector<double> predicted;
  std::vector<double> observed;
  Json grades = Json::array();
  for (const GradeCheck& grade : result.calibration.grades) {
    if (grade.events == 0) continue;  // a logarithmic axis has no place for it; the table shows it
    predicted.push_back(grade.predicted);
    observed.push_back(grade.observed);
    grades.push_back(grade.grade);
  }
  chart.traces.push_back(points("Grades", predicted, observed));
  chart.traces.back().update(
      {{"mode", "markers+text"}, {"text", grades}, {"textposition", "top left"}, {"marker", {{"size", 9}}}});
  const Pair span{std::min(std::ranges::min(predicted), std::ranges::min(observed)) / 2, 1};
  chart.traces.push_back(reference_line("Perfect", span, span));
  as_log_percent(chart, "xaxis");
  as_log_percent(chart, "yaxis");
  return chart;
}

Chart cost_chart(const RiskResult& result) {
  const Decision decision = result.options.decision;
  Chart chart =
      xy_chart("Cost by threshold",
               fmt::format("A miss costs {} false alarms. The threshold follows from that, not from this curve.",
                           readable(decision.cost_ratio)),
               "Flag above this probability", "Cost for 100 rows, in false alarms");
  std::vector<double> thresholds;
  for (int step = -60; step < 0; ++step) thresholds.push_back(std::pow(10, step / 20.0));
  const auto cost_at = [&](const Scored& scored, double threshold) {
    return 100 * confusion(scored, {1 / threshold - 1}).cost(decision.cost_ratio);
  };
  const auto add = [&](std::string_view name, const Scored& scored) {
    std::vector<double> costs(thresholds.size());
    std::ranges::transform(thresholds, costs.begin(), [&](double threshold) { return cost_at(scored, threshold); });
    chart.traces.push_back(line(name, thresholds, costs));
  };
  add("Model", result.scored);
  add("Logit", result.baselines.front().scored);
  chart.traces.push_back(
      points("Chosen", std::array{decision.threshold()}, std::array{100 * result.assessment[Metric::cost].value}));
  chart.traces.back()["marker"] = {{"size", 10}, {"color", "#000000"}};
  as_log_percent(chart, "xaxis");
  chart.layout["yaxis"]["rangemode"] = "tozero";
  return chart;
}

Chart confusion_chart(const RiskResult& result) {
  const Confusion at = confusion(result.scored, result.options.decision);
  const double events = at.caught + at.missed;
  const double others = at.false_alarms + at.cleared;
  const auto cell = [](double count, std::string_view what) { return fmt::format("{} {}", readable(count), what); };
  const auto grid = [](const Json& a, const Json& b, const Json& c, const Json& d) {
    return Json::array({Json::array({a, b}), Json::array({c, d})});
  };
  const std::string event(result.options.kind.event);
  Chart chart{"Confusion matrix", fmt::format("Held-out rows, flagged above {}. Shading is the share of each row.",
                                              percent(result.options.decision.threshold()))};
  chart.traces.push_back(
      {{"type", "heatmap"},
       {"x", Json::array({"flagged", "not flagged"})},
       {"y", Json::array({"no " + event, event})},
       {"z", grid(at.false_alarms / others, at.cleared / others, at.caught / events, at.missed / events)},
       {"text", grid(cell(at.false_alarms, "false alarms"), cell(at.cleared, "cleared"), cell(at.caught, "caught"),
                     cell(at.missed, "missed"))},
       {"texttemplate", "%{text}"},
       {"textfont", {{"size", 15}}},
       {"colorscale", grid(0, "#f3f6f9", 1, "#56b4e9")},
       {"zmin", 0},
       {"zmax", 1},
       {"xgap", 3},
       {"ygap", 3},
       {"showscale", false},
       {"hoverinfo", "text"}});
  return chart;
}

}  // namespace ledgerwood
