// The parts of the report that name firms.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ledgerwood/analysis/supervised/listing.h"
#include "ledgerwood/analysis/value/parts.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/report/charts.h"
#include "ledgerwood/report/format.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kListedFirms = 10;
constexpr std::size_t kMostCards = 3000;
constexpr std::size_t kWaterfallInputs = 12;

std::string period_of(const ValueResult& result, Row row) {
  const Panel& panel = result.study.accounts.panel;
  return panel.has_time() ? panel.period_text(panel.period[row]) : "";
}

// The firms of the latest year that have a market value and a positive fair value, cheapest first.
Rows current_ranking(const ValueResult& result) {
  const std::vector<double>& fair = result.run.model.valuation.fair;
  Rows rows = latest_rows(result.study.accounts.panel, result.latest);
  std::erase_if(rows, [&](Row row) { return !(result.market[row] > 0 && fair[row] > 0); });
  std::ranges::stable_sort(rows, {}, [&](Row row) { return result.market[row] / fair[row]; });
  return rows;
}

Grid gap_grid(const ValueResult& result, std::string caption, const Rows& rows) {
  const Valuation& valuation = result.run.model.valuation;
  const Table& values = result.value_table;
  Grid grid{std::move(caption),
            {"Firm", "Period", "Market over fair value", "Market value", "Fair value", "Interval",
             "Main reason for the fair value"}};
  for (const Row row : rows) {
    const std::vector<double>& numbers = values.find("row")->numbers;
    const auto place = static_cast<Row>(std::ranges::find(numbers, result.study.accounts.row[row]) - numbers.begin());
    const double fair = valuation.fair[row];
    grid.rows.push_back(
        {key_title(result.keys, row), period_of(result, row),
         fair > 0 ? signed_percent(result.market[row] / fair - 1) : "n/a", amount_text(result.market[row]),
         amount_text(fair),
         fmt::format("{} to {}", amount_text(valuation.band.lower[row]), amount_text(valuation.band.upper[row])),
         values.find("reason_1")->text(place)});
  }
  return grid;
}

Section gaps_section(const ValueResult& result, const Rows& ranking) {
  const Valuation& valuation = result.run.model.valuation;
  const auto cheap = [&](Row row) { return result.market[row] < valuation.fair[row]; };
  Section section{
      "Cheapest and dearest",
      {Paragraph{
          "The widest gaps often come from a wrong figure in the file, or from distress or prospects that the accounts "
          "do not show, so check those first. values.csv has every firm."}}};
  for (Grid grid : {gap_grid(result, "Most undervalued",
                             {std::from_range, ranking | std::views::take(kListedFirms) | std::views::filter(cheap)}),
                    gap_grid(result, "Most overvalued",
                             {std::from_range, ranking | std::views::reverse | std::views::take(kListedFirms) |
                                                   std::views::filter(std::not_fn(cheap))})}) {
    if (!grid.rows.empty()) section.parts.emplace_back(std::move(grid));
  }
  return section;
}

class Cards {
 public:
  explicit Cards(const ValueResult& result)
      : result_(result),
        run_(result.run),
        accounts_(result.study.accounts),
        industry_(accounts_.industry_column.empty() ? nullptr : accounts_.table.find(accounts_.industry_column)) {
    for (const auto& [name, title] :
         {std::pair("roe_closing", "ROE"), {"net_margin", "Net margin"}, {"sales_growth", "Sales growth"}}) {
      if (const Figure* figure = accounts_.figures.find(name)) ratios_.emplace_back(title, &figure->column);
    }
  }

  std::vector<std::string> header() const {
    std::vector<std::string> names{"Firm", "Weight"};
    if (accounts_.panel.has_time()) names.emplace_back("Period");
    if (industry_ != nullptr) names.emplace_back("Industry");
    names.emplace_back("Market value");
    for (const Basis& basis : run_.rows.bases) names.emplace_back(basis.multiple->title).front() &= ~0x20;
    names.append_range(std::views::keys(ratios_));
    return names;
  }

  Picker::Card of(std::size_t place) const {
    const Row row = result_.latest[place];
    Picker::Card card{key_title(result_.keys, row), sentence(row), {cells(row, "")}, waterfall(place)};
    for (const Peer& peer : result_.peers[place].overall)
      card.rows.push_back(cells(peer.row, percent(peer.firm_weight)));
    return card;
  }

 private:
  std::vector<std::string> cells(Row row, std::string weight) const {
    std::vector<std::string> texts{key_title(result_.keys, row), std::move(weight)};
    if (accounts_.panel.has_time()) texts.push_back(period_of(result_, row));
    if (industry_ != nullptr) texts.push_back(industry_->text(row));
    texts.push_back(amount_text(result_.market[row]));
    for (const Basis& basis : run_.rows.bases)
      texts.push_back(fixed(std::exp(basis.log_multiple(row, result_.market[row])), 2));
    for (const Column* ratio : std::views::values(ratios_))
      texts.push_back(percent(ratio->numbers[run_.accounts_rows.empty() ? row : run_.accounts_rows[row]]));
    return texts;
  }

  std::string sentence(Row row) const {
    const Valuation& valuation = run_.model.valuation;
    const double gap = result_.market[row] / valuation.fair[row] - 1;
    std::string text = fmt::format("The fair value is {}, with a {:.0f}% interval from {} to {}.",
                                   amount_text(valuation.fair[row]), 100 * result_.options.coverage,
                                   amount_text(valuation.band.lower[row]), amount_text(valuation.band.upper[row]));
    if (std::isfinite(gap))
      text += fmt::format(" The market pays {}, which is {} {}.", amount_text(result_.market[row]),
                          percent(std::abs(gap)), gap < 0 ? "less" : "more");
    for (const auto& [basis, logs] : std::views::zip(run_.rows.bases, valuation.logs)) {
      if (!std::isnan(logs[row]))
        text += fmt::format(" A fair {} of {} gives {}.", basis.multiple->title, fixed(std::exp(logs[row]), 2),
                            amount_text(basis.equity(row, logs[row])));
    }
    return text;
  }

  // Steps multiply, so a bar's length depends on those before it, and its label does not.
  Json waterfall(std::size_t place) const {
    const std::vector<Column>& all = result_.contribution_table.columns;
    const auto base = std::ranges::find(all, "base", &Column::name);
    Json trace = {{"x", Json::array()}, {"y", Json::array()}};
    if (base == all.end() || !(run_.model.valuation.fair[result_.latest[place]] > 0)) return trace;
    std::vector<std::pair<std::string, double>> steps;
    for (const Column& column : std::span(base + 1, all.end() - 2))
      steps.emplace_back(column.name, column.numbers[place]);
    const auto shown = steps.begin() + static_cast<std::ptrdiff_t>(std::min(kWaterfallInputs, steps.size()));
    std::ranges::partial_sort(steps, shown, std::greater(), [](const auto& step) { return std::abs(step.second); });
    const double rest = std::ranges::fold_left(std::span(shown, steps.end()) | std::views::values, 0.0, std::plus());
    steps.erase(shown, steps.end());
    for (std::string& name : std::views::keys(steps)) name = with_value(name, result_.latest[place]);
    steps.emplace_back("all the smaller inputs together", rest);
    steps.emplace_back(all.end()[-2].name, all.end()[-2].numbers[place]);
    std::erase_if(steps, [](const auto& step) { return step.second == 0; });

    const double start = std::exp(base->numbers[place]);
    std::vector<double> moves{0};
    const auto label = [&](std::string_view name, std::string_view measure, std::string_view text) {
      trace["y"].push_back(chart_text(name, 52));
      trace["measure"].push_back(measure);
      trace["text"].push_back(chart_text(text));
    };
    label("at average multiples", "relative", amount_text(start));
    double value = start;
    for (const auto& [name, step] : steps) {
      value += moves.emplace_back(value * std::expm1(step));
      label(name, "relative", signed_percent(std::expm1(step)));
    }
    moves.push_back(0);
    label("fair value", "relative", amount_text(value));
    trace["x"] = chart_numbers(moves);
    trace["base"] = start;
    return trace;
  }

  std::string with_value(const std::string& name, Row row) const {
    const Input* input = run_.rows.data.inputs.find(name);
    if (input == nullptr || input->is_text()) return name;
    if (name == kPeriodInput) return "the market in " + accounts_.panel.period_text(accounts_.panel.period[row]);
    const float value = input->view()[row];
    return fmt::format("{} = {}", name,
                       std::isnan(value)      ? "n/a"
                       : input->is_category() ? input->categories->at(static_cast<std::size_t>(value))
                                              : amount_text(value));
  }

  const ValueResult& result_;
  const ValueRun& run_;
  const Accounts& accounts_;
  const Column* industry_;
  std::vector<std::pair<std::string, const Column*>> ratios_;
};

Section peers_section(const ValueResult& result, const Rows& ranking) {
  const Cards cards(result);
  Picker picker{"Firm:",
                {fmt::format("The firm and its {} heaviest peers. A weight is that of all a peer's rows, and the row "
                             "shown is its heaviest.",
                             kNamedPeers),
                 cards.header()},
                xy_chart("From average multiples to the fair value",
                         "Each input's SHAP value, as the factor by which it moves the value.",
                         "Value, in the unit of the statements", "")};
  picker.chart.traces.push_back({{"type", "waterfall"},
                                 {"orientation", "h"},
                                 {"textposition", "outside"},
                                 {"cliponaxis", false},
                                 {"hoverinfo", "skip"},
                                 {"increasing", {{"marker", {{"color", "#0072b2"}}}}},
                                 {"decreasing", {{"marker", {{"color", "#d55e00"}}}}},
                                 {"connector", {{"line", {{"color", "#8a8f98"}, {"width", 1}}}}}});
  picker.chart.layout["xaxis"]["exponentformat"] = "B";
  picker.chart.layout["yaxis"] = {{"autorange", "reversed"}, {"type", "category"}};
  picker.chart.layout.update({{"height", 480}, {"margin", {{"r", 60}}}, {"showlegend", false}});
  // Firms with peers first, then current ones, then large ones.
  const std::vector<double>& fair = result.run.model.valuation.fair;
  Rows current = ranking;
  std::ranges::sort(current);
  Rows places = rows_where(result.latest.size(), [&](Row place) { return !std::isnan(fair[result.latest[place]]); });
  std::ranges::stable_sort(places, std::greater(), [&](Row place) {
    return std::tuple(!result.peers[place].overall.empty(), std::ranges::binary_search(current, result.latest[place]),
                      fair[result.latest[place]]);
  });
  for (const Row place : places | std::views::take(kMostCards)) picker.cards.push_back(cards.of(place));
  if (picker.cards.empty()) return {};
  return {"A firm beside its peers",
          {Paragraph{fmt::format(
               "{} is a weighted geometric mean of other firms' multiples. The weights sum to 1 over all the training "
               "firms, and some are negative. Type a name or an id to choose a firm.{}",
               result.exact_peers ? "Each fair multiple"
                                  : "The weights explain the default booster, not the learner that gave the fair "
                                    "values. Each of its multiples",
               places.size() > kMostCards
                   ? fmt::format(" The largest {} are here, and the CSV files have all.", with_commas(kMostCards))
                   : "")},
           std::move(picker)}};
}

}  // namespace

std::string gaps_sentence(const ValueResult& result) {
  const Rows ranking = current_ranking(result);
  if (ranking.empty()) return "";
  const PredictionBand& band = result.run.model.valuation.band;
  return fmt::format(
      "Of {} with a recent price, {} trade below their interval and {} above it. {} looks cheapest, and {} dearest.",
      counted(ranking.size(), "firm"),
      with_commas(std::ranges::count_if(ranking, [&](Row row) { return result.market[row] < band.lower[row]; })),
      with_commas(std::ranges::count_if(ranking, [&](Row row) { return result.market[row] > band.upper[row]; })),
      key_title(result.keys, ranking.front()), key_title(result.keys, ranking.back()));
}

std::vector<Section> firm_sections(const ValueResult& result) {
  const Rows ranking = current_ranking(result);
  return {peers_section(result, ranking), gaps_section(result, ranking)};
}

}  // namespace ledgerwood
