// The part of the report that asks whether mispricing corrects.
#include <fmt/ranges.h>

#include <ranges>

#include "ledgerwood/analysis/value/parts.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/report/charts.h"
#include "ledgerwood/report/format.h"

namespace ledgerwood {
namespace {

constexpr double kLeastStepsDrawn = 4;
const std::array<std::string, 5> kFifths = {"dearest", "second", "middle", "fourth", "cheapest"};

// Where each period ends, in years.
std::vector<double> years_of(const std::vector<std::int32_t>& periods, const Panel& panel) {
  const auto year = [&](std::int32_t period) { return panel.periods_a_year == 1 ? period : (period + 1) / 4.0; };
  return {std::from_range, periods | std::views::transform(year)};
}

// Five digits are too few for a quarter's place.
Json line_in_time(std::string_view name, const std::vector<double>& years, std::span<const double> values) {
  Json trace = line(name, years, values);
  trace["x"] = years;
  return trace;
}

Chart quintile_chart(const Correction& found, const Panel& panel) {
  Chart chart = xy_chart("Quintiles of the gap",
                         "Lines that do not close in say nothing of single firms, which pass between them.", "Year",
                         "log(fair value / market value)");
  for (const auto& [place, gaps] : std::views::enumerate(found.quintiles))
    chart.traces.push_back(
        line_in_time(fmt::format("{}th percentile", 20 * (place + 1)), years_of(found.periods, panel), gaps));
  chart.layout["xaxis"]["tickformat"] = "d";
  return chart;
}

Chart firm_rates_chart(const Correction& found) {
  Chart chart =
      xy_chart("Each firm's probability of correction",
               fmt::format("Firms with at least {} steps. The dashed line is chance. corrections.csv has each firm.",
                           kLeastStepsDrawn),
               "Share of steps toward fair value", "Firms");
  std::vector<double> counts(11);
  for (const auto& [back, steps] : std::views::zip(found.firm_steps_back, found.firm_steps)) {
    if (steps >= kLeastStepsDrawn) ++counts[std::lround(10 * back / steps)];
  }
  chart.traces = {{{"type", "bar"}, {"x0", 0}, {"dx", 0.1}, {"y", counts}},
                  reference_line("", std::array{found.rate_by_chance, found.rate_by_chance},
                                 std::array{0.0, 1.05 * std::ranges::max(counts)})};
  chart.layout["xaxis"]["tickformat"] = ".0%";
  chart.layout["showlegend"] = false;
  return chart;
}

void add_series(Grid& grid, const SeriesMean& series) {
  const auto share = [](double value) { return std::isnan(value) ? "n/a" : fixed(100 * value, 2) + "%"; };
  grid.rows.back().append_range(std::array{share(series.mean), share(series.standard_error), fixed(series.t, 1)});
}

Grid closing_grid(const Correction& found) {
  Grid grid{
      "What closes a gap: the mean over periods of a slope across firms, with Newey-West errors. Noise in prices shows "
      "in the "
      "first line and noise in accounts in the second, so the last is the test.",
      {"Closed by", "Share of the gap", "Standard error", "t"}};
  if (found.strict_closing) grid.header.append_range(std::array{"At each point in time", "Standard error", "t"});
  for (const auto& [name, part] : {std::pair("the price, in the next period", &Closing::by_price),
                                   {"the fair value, in the next period", &Closing::by_fair_value},
                                   {"the price, in the period after that", &Closing::by_later_price}}) {
    grid.rows.push_back({name});
    add_series(grid, found.closing.*part);
    if (found.strict_closing) add_series(grid, *found.strict_closing.*part);
  }
  return grid;
}

void add_return_test(Section& section, const ValueResult& result) {
  const ReturnTest& test = *result.returns;
  section.parts.emplace_back(
      Paragraph{fmt::format("In each of {}, firms are sorted by their point-in-time gap. Returns are {}, held within "
                            "each period's 1st and 99th percentiles. Of {}, {} "
                            "have no next return and drop out, "
                            "which flatters a fifth whose firms failed. So does a file of survivors.",
                            counted(test.periods.size(), "period"), "from " + result.market_columns.source_of_returns(),
                            counted(test.rows, "row"), with_commas(test.without_return))});
  Grid grid{"The next period's return, with Newey-West errors",
            {"Fifth", "Equal weights", "Standard error", "t", "By market value", "Standard error", "t"}};
  const auto add = [&](const std::string& name, const SeriesMean& equal, const SeriesMean& by_value) {
    grid.rows.push_back({name});
    add_series(grid, equal);
    add_series(grid, by_value);
  };
  for (std::size_t i = 0; i < kFifths.size(); ++i) add(kFifths[i], test.equal.fifths[i], test.by_value.fifths[i]);
  add("cheapest less dearest", test.equal.spread, test.by_value.spread);
  section.parts.emplace_back(std::move(grid));

  Chart fifths = xy_chart("Returns by fifth", "", "", "Mean return in the next period");
  Chart sums = xy_chart("Cheapest less dearest, summed over time", "", "Year", "Sum of the differences in return");
  for (const auto& [name, portfolios] :
       {std::pair("equal weights", &test.equal), {"by market value", &test.by_value}}) {
    const std::vector<double> means(std::from_range, portfolios->fifths | std::views::transform(&SeriesMean::mean));
    fifths.traces.push_back({{"type", "bar"}, {"name", name}, {"x", kFifths}, {"y", chart_numbers(means)}});
    std::vector<double> running = portfolios->spreads;
    std::partial_sum(running.begin(), running.end(), running.begin());
    sums.traces.push_back(line_in_time(name, years_of(test.periods, result.study.accounts.panel), running));
  }
  fifths.layout["yaxis"]["tickformat"] = ".1%";
  sums.layout["yaxis"]["tickformat"] = ".0%";
  sums.layout["xaxis"]["tickformat"] = "d";
  section.parts.append_range(std::array{std::move(fifths), std::move(sums)});
}

}  // namespace

Section correction_section(const ValueResult& result) {
  if (!result.correction) return {};
  const Correction& found = *result.correction;
  Section section{
      "Does mispricing correct?",
      {Paragraph{fmt::format("{}", fmt::join(correction_findings(result), " "))},
       Paragraph{fmt::format(
           "Of {} from one period to the next, {} took a gap toward zero. The yardstick is not 50%: pure noise gives "
           "75%, and noise as persistent as these gaps (autocorrelation {}) gives {}. The rate {} that.",
           counted(found.steps, "step"), percent(found.rate.value), fixed(found.autocorrelation, 2),
           percent(found.rate_by_chance),
           found.excess.low > 0    ? "is above"
           : found.excess.high < 0 ? "is below"
                                   : "does not differ from")}}};
  if (!found.periods.empty()) {
    section.parts.append_range(std::array{quintile_chart(found, result.study.accounts.panel), firm_rates_chart(found)});
    section.parts.emplace_back(closing_grid(found));
  }
  if (result.returns) add_return_test(section, result);
  return section;
}

}  // namespace ledgerwood
