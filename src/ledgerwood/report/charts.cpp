#include "ledgerwood/report/charts.h"

#include <fmt/format.h>

#include <charconv>

namespace ledgerwood {

std::string chart_text(std::string_view text, std::size_t most) {
  std::string safe;
  std::size_t width = 0;
  for (const char byte : text) {
    const bool starts_character = (byte & 0xc0) != 0x80;
    // From U+3000 on come the Chinese, Japanese and Korean characters, which are twice as wide.
    if (starts_character) width += static_cast<unsigned char>(byte) >= 0xe3 ? 2 : 1;
    if (width > most) return safe + "…";
    // The percent sign starts a placeholder in hover text.
    safe +=
        std::string_view("&<>%").contains(byte) ? fmt::format("&#{};", static_cast<int>(byte)) : std::string(1, byte);
  }
  return safe;
}

Json chart_numbers(std::span<const double> values) {
  Json::array_t rounded;
  for (double value : values) {
    const std::string digits = fmt::format("{:.5g}", value);
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    rounded.emplace_back(value);
  }
  return rounded;
}

Chart xy_chart(std::string title, std::string note, std::string_view x_label, std::string_view y_label) {
  Chart chart{std::move(title), std::move(note)};
  chart.layout["xaxis"]["title"]["text"] = chart_text(x_label, 55);
  chart.layout["yaxis"]["title"]["text"] = chart_text(y_label, 45);
  return chart;
}

Json line(std::string_view name, std::span<const double> x, std::span<const double> y) {
  return {{"type", "scatter"},
          {"mode", "lines"},
          {"name", chart_text(name, 40)},
          {"x", chart_numbers(x)},
          {"y", chart_numbers(y)}};
}

Json reference_line(std::string_view name, std::span<const double> x, std::span<const double> y) {
  Json trace = line(name, x, y);
  trace["line"] = {{"color", "#8a8f98"}, {"dash", "dash"}, {"width", 1}};
  return trace;
}

Json points(std::string_view name, std::span<const double> x, std::span<const double> y) {
  Json trace = line(name, x, y);
  trace["mode"] = "markers";
  return trace;
}

// Places rather than the names themselves, because two long names may be cut to the same label.
Json named_axis(std::span<const std::string> names) {
  Json axis = {{"range", {static_cast<double>(names.size()) - 0.5, -0.5}}, {"zeroline", false}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    axis["tickvals"].push_back(i);
    axis["ticktext"].push_back(chart_text(names[i], 44));
  }
  return axis;
}

Chart bar_chart(std::string title, std::string note, std::string_view value_label, std::span<const std::string> names,
                std::span<const double> values) {
  Chart chart = xy_chart(std::move(title), std::move(note), value_label, "");
  Json trace = {{"type", "bar"}, {"orientation", "h"}, {"x", chart_numbers(values)}, {"hoverinfo", "x+text"}};
  for (const std::string& name : names) trace["hovertext"].push_back(chart_text(name));
  chart.traces.push_back(std::move(trace));
  chart.layout["yaxis"] = named_axis(names);
  chart.layout["height"] = 90 + 22 * names.size();
  chart.wide = true;
  return chart;
}

}  // namespace ledgerwood
