#include "ledgerwood/analysis/supervised/text_map.h"

#include <fmt/format.h>

#include <ranges>

#include "ledgerwood/base/text.h"
#include "ledgerwood/report/charts.h"
#include "ledgerwood/text/text_components.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kLabelledTexts = 40;

Chart text_map(std::span<const TextPlace> places) {
  const std::vector<double> x(std::from_range, places | std::views::transform(&TextPlace::first));
  const std::vector<double> y(std::from_range, places | std::views::transform(&TextPlace::second));
  Chart chart = xy_chart(fmt::format("The {} in PCA space", places.front().input),
                         places.size() > kLabelledTexts
                             ? fmt::format("The {} commonest are labelled; point at the rest.", kLabelledTexts)
                             : "",
                         "First principal component", "Second principal component");
  Json trace = points("", x, y);
  trace.update({{"mode", "markers+text"}, {"hoverinfo", "text"}, {"cliponaxis", false}, {"textfont", {{"size", 11}}}});
  for (const TextPlace& place : places) {
    const std::size_t rank = trace["text"].size();
    trace["text"].push_back(rank < kLabelledTexts ? chart_text(place.text, 28) : "");
    trace["textposition"].push_back(rank % 2 == 0 ? "top center" : "bottom center");
    trace["hovertext"].push_back(fmt::format("{} ({})", chart_text(place.text), counted(place.rows, "row")));
  }
  chart.traces.push_back(std::move(trace));
  chart.layout.update({{"height", 560}, {"showlegend", false}});
  chart.wide = true;
  return chart;
}

}  // namespace

Section text_map_section(const Json& description) {
  Section section{"Texts in PCA space"};
  const std::vector<TextPlace> places = text_places(description);
  if (places.empty()) return section;
  section.parts.emplace_back(
      Paragraph{"Texts that the language model reads as alike lie close together. The axes come from the training "
                "rows' texts alone, so neither side is the better one."});
  const auto same_input = [](const TextPlace& a, const TextPlace& b) { return a.input == b.input; };
  for (const auto of_input : places | std::views::chunk_by(same_input)) section.parts.emplace_back(text_map(of_input));
  return section;
}

}  // namespace ledgerwood
