// The report of a forecast.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ledgerwood/analysis/forecast/parts.h"
#include "ledgerwood/analysis/model_section.h"
#include "ledgerwood/analysis/supervised/listing.h"
#include "ledgerwood/analysis/supervised/stability.h"
#include "ledgerwood/analysis/supervised/text_map.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/report/format.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

using enum ErrorMetric;

constexpr std::size_t kWarnedFirms = 50;
constexpr std::size_t kFanCharts = 4;

Grid error_grid(std::string caption, const HorizonResult& horizon, Errors Accuracy::* kind) {
  Grid grid{std::move(caption),
            {"Forecast by", "Mean miss", "Median miss", "RMSE", "R²", "The model's gain in mean miss"}};
  const Errors& model = horizon.accuracy.*kind;
  const auto add = [&](const std::string& title, const Errors& errors) {
    grid.rows.push_back(
        {title, readable(errors[mean_absolute_error].value), readable(errors[median_absolute_error].value),
         readable(errors[rmse].value), fixed(errors[r_squared].value),
         &errors == &model ? "" : readable_with_interval(model.gain_over(errors, mean_absolute_error))});
  };
  add("this model", model);
  for (const auto* others : {&horizon.baselines, &horizon.leaderboard}) {
    for (const Alternative& other : *others) add(other.title, other.accuracy.*kind);
  }
  return grid;
}

Grid segment_grid(const HorizonResult& horizon, std::string caption, std::string heading, std::string_view groups) {
  Grid grid{std::move(caption),
            {std::move(heading), "Forecasts", "Mean miss", "Median miss", "RMSE", "R²", "Gain over the last value",
             "Within interval", "Median width"}};
  for (const Segment& segment : horizon.segments) {
    if (!listed(segment.group, groups)) continue;
    const Errors& errors = segment.errors;
    grid.rows.push_back({segment.name, with_commas(errors.rows()), readable(errors[mean_absolute_error].value),
                         readable(errors[median_absolute_error].value), readable(errors[rmse].value),
                         fixed(errors[r_squared].value, 2),
                         readable_with_interval(errors.gain_over(segment.last_value, mean_absolute_error)),
                         percent(segment.coverage), readable(segment.median_width)});
  }
  return grid;
}

Section outlook_section(const ForecastResult& result) {
  const Accounts& accounts = result.study.accounts;
  const Forecasts& forecasts = result.horizons.front().forecasts;
  Grid falls{"The largest expected falls. outlook.csv has every firm.",
             {"Firm", "Period", "Now", "Forecast", "From", "To", "Main reason", "Second reason"}};
  const Table& outlook = result.outlook;
  for (Row i = 0; i < std::min(kWarnedFirms, result.live.size()) && outlook.find("expected_change")->numbers[i] < 0;
       ++i) {
    const Row row = result.live[i];
    falls.rows.push_back({firm_title(accounts, row), accounts.panel.time_text(row), readable(result.current[row]),
                          readable(forecasts.prediction[row]), readable(forecasts.band.lower[row]),
                          readable(forecasts.band.upper[row]), outlook.find("reason_1")->text(i),
                          outlook.find("reason_2")->text(i)});
  }
  Section section{"Early warning"};
  if (falls.rows.empty()) {
    section.parts.emplace_back(Paragraph{"No firm's value is expected to fall."});
  } else {
    section.parts.emplace_back(std::move(falls));
  }
  Rows drawn(std::from_range, result.live | std::views::take(result.options.firms.empty() ? kFanCharts : 0));
  for (const std::string& name : result.options.firms) {
    const std::int32_t firm = firm_named(accounts.panel, name);
    const Rows own = rows_where(result.current.size(), [&](Row row) {
      return accounts.panel.firm[row] == firm && !std::isnan(forecasts.prediction[row]);
    });
    if (own.empty()) {
      section.parts.emplace_back(Paragraph{fmt::format("There is no forecast of '{}' to draw.", name)});
    } else {
      drawn.push_back(own.back());
    }
  }
  for (const Row row : drawn) section.parts.emplace_back(fan_chart(result, row));
  return section;
}

Section accuracy_section(const ForecastResult& result) {
  const HorizonResult& first = result.horizons.front();
  Section section{"How close it came",
                  {Paragraph{"Misses are in the target's own unit. For a ratio, 0.05 is five percentage points."}}};
  for (const HorizonResult& horizon : result.horizons) {
    const std::string ahead = months_text(horizon.months) + " ahead";
    section.parts.emplace_back(error_grid(
        fmt::format("{}, with forecasts and outcomes clipped to the range {}. Intervals held {} of the outcomes.",
                    ahead, range_text(result.range), percent(horizon.coverage)),
        horizon, &Accuracy::clipped));
    section.parts.emplace_back(error_grid(ahead + ", unclipped. A few extreme values can swamp the mean, RMSE and R².",
                                          horizon, &Accuracy::all));
  }
  section.parts.append_range(accuracy_charts(result));
  Grid fit{"R² on a model's own training rows says little of later ones. Both are clipped.",
           {"Forecast by", "On training rows", "Held out"}};
  fit.rows.push_back({"this model", fixed(first.training_r_squared), fixed(first.accuracy.clipped[r_squared].value)});
  for (const Alternative& other : first.leaderboard)
    fit.rows.push_back({other.title, fixed(other.training_r_squared), fixed(other.accuracy.clipped[r_squared].value)});
  section.parts.emplace_back(std::move(fit));
  return section;
}

Section segments_section(const HorizonResult& horizon) {
  Section section{"By period and kind of firm"};
  for (Grid grid : {segment_grid(horizon, "By the year forecast from. Errors are clipped.", "Year", "year"),
                    segment_grid(horizon, "By assets and profit", "Firms", "size|profit"),
                    segment_grid(horizon, "By industry", "Industry", "industry")}) {
    if (!grid.rows.empty()) section.parts.emplace_back(std::move(grid));
  }
  return section;
}

Section tree_section(const ForecastResult& result) {
  Section section = model_section({{"tree", result.tree["tree"]}});
  section.title = "The forecasts as one small tree";
  section.parts.emplace(
      section.parts.begin(),
      Paragraph{fmt::format(
          "This tree was fitted to the model's forecasts, and accounts for {} of their variance. It is a summary, and "
          "makes no forecast itself.",
          percent(result.tree["r_squared"].is_number() ? result.tree["r_squared"].get<double>() : kMissing))});
  return section;
}

Section forecast_method_section(const ForecastResult& result) {
  const HorizonResult& first = result.horizons.front();
  const Figure* figure = result.subject.origin == InputSpec::Origin::figure
                             ? result.study.accounts.figures.find(result.subject.name)
                             : nullptr;
  return method_section(
      result.study.accounts, result.summary,
      {fmt::format("The target is {}{}. The learner is '{}', on {}, and predicts {}.", result.subject.name,
                   figure == nullptr ? "" : " = " + figure->formula, result.options.study.recipe.learner,
                   counted(result.study.schema.inputs.size(), "input"),
                   result.options.levels ? "its level" : "its move from the latest value"),
       first.protocol.description,
       "Everything that learns, intervals included, is fitted again on each window's training rows.",
       "A baseline that lacks a figure for a row repeats the last value there.",
       "Intervals on errors come from a bootstrap over firms."});
}

Section forecast_limits_section(const HorizonResult& horizon) {
  return limits_section(
      horizon.protocol,
      {fmt::format(
           "{} fell due with no outcome, because the firm left the file or the value was missing or not "
           "meaningful. Errors and coverage are those of the firms that remained, which did better on the whole.",
           counted(horizon.vanished, "forecast")),
       "Intervals hold on average over firms and years. In a year that surprises every firm, many more will miss."});
}

}  // namespace

Page forecast_page(const ForecastResult& result) {
  const HorizonResult& first = result.horizons.front();
  const Errors& model = first.accuracy.clipped;
  const Errors& last = first.baselines.front().accuracy.clipped;
  const auto against_last = [&](std::string label, ErrorMetric metric) {
    return Headline{std::move(label), readable(model[metric].value), "the last value: " + readable(last[metric].value)};
  };
  const auto [verdict, caution] = forecast_verdict(result);
  Page page{
      "Forecast of " + result.subject.name,
      fmt::format("{}: {} judged, and {} live", result.study.accounts.table.source,
                  counted(first.judged.size(), "forecast"), with_commas(result.live.size())),
      verdict,
      caution,
      {against_last("Mean miss", mean_absolute_error),
       against_last("Median miss", median_absolute_error),
       {"R², held out", fixed(model[r_squared].value), "on training rows: " + fixed(first.training_r_squared)},
       {"Within interval", percent(first.coverage), fmt::format("promised: {:.0f}%", 100 * result.options.coverage)}},
      {accuracy_section(result), outlook_section(result), segments_section(first),
       stability_section(result.summary["stability"]),
       drivers_section(result.drivers, result.options.levels ? "forecast" : "expected change"), tree_section(result),
       text_map_section(result.summary["model"]), model_section(result.summary["model"]),
       forecast_method_section(result), forecast_limits_section(first)}};
  return page;
}

}  // namespace ledgerwood
