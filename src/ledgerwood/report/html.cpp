#include <fmt/format.h>

#include <algorithm>
#include <inja/inja.hpp>
#include <ranges>

#include "ledgerwood/base/version.h"
#include "ledgerwood/report/assets.h"
#include "ledgerwood/report/page.h"

namespace ledgerwood {
namespace {

using Data = inja::json;

constexpr std::size_t kLongestTitle = 90;

struct PartWriter {
  Data operator()(const Paragraph& part) const { return {{"kind", "paragraph"}, {"text", part.text}}; }
  Data operator()(const Bullets& part) const { return {{"kind", "bullets"}, {"items", part.items}}; }
  Data operator()(const Listing& part) const { return {{"kind", "listing"}, {"text", part.text}}; }
  Data operator()(const Grid& part) const {
    // A short first sentence is the table's title, and the rest is a note.
    std::size_t title = std::min(part.caption.find(". "), part.caption.size());
    if (title > kLongestTitle) title = 0;
    return {{"kind", "grid"},
            {"title", part.caption.substr(0, title)},
            {"note", title == 0 ? part.caption : part.caption.substr(std::min(title + 2, part.caption.size()))},
            {"header", part.header},
            {"rows", part.rows}};
  }
  Data operator()(const Chart& part) const {
    charts.push_back({{"traces", part.traces}, {"layout", part.layout}});
    return {{"kind", "chart"}, {"title", part.title}, {"note", part.note}, {"wide", part.wide}};
  }
  Data operator()(const Picker& part) const {
    Json::array_t cards;
    for (const auto& [name, text, rows, trace] : part.cards)
      cards.push_back({{"name", name}, {"text", text}, {"rows", rows}, {"trace", trace}});
    const Data chart = (*this)(part.chart);
    charts.back()["cards"] = std::move(cards);
    return {{"kind", "picker"}, {"label", part.label}, {"grid", (*this)(part.grid)}, {"chart", chart}};
  }

  Json& charts;
};

// JSON in which nothing can end the script element that holds it.
void write_inert(std::string_view id, const Json& value, std::ostream& out) {
  const std::string json = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  out << R"(<script type="application/json" id=")" << id << "\">";
  std::string_view escape;
  for (const auto piece : std::views::split(json, '<'))
    out << std::exchange(escape, "\\u003c") << std::string_view(piece);
  out << "</script>\n";
}

Section command_section(const std::string& command) {
  return {"Reproduce",
          {Paragraph{fmt::format("Run from the same folder on the same data, Ledgerwood {} gives these figures again, "
                                 "with any number of threads.",
                                 version())},
           Listing{command}}};
}

}  // namespace

void write_html(const Page& page, std::ostream& out) {
  Json charts = Json::array();
  Data data = {{"title", page.title},      {"subtitle", page.subtitle}, {"verdict", page.verdict},
               {"caution", page.caution},  {"version", version()},      {"headlines", Data::array()},
               {"sections", Data::array()}};
  for (const auto& [label, value, note] : page.headlines) {
    data["headlines"].push_back({{"label", label}, {"value", value}, {"note", note}});
  }
  const auto add = [&](const Section& section) {
    Data parts = Data::array();
    for (const auto& part : section.parts) parts.push_back(std::visit(PartWriter{charts}, part));
    if (!parts.empty()) data["sections"].push_back({{"title", section.title}, {"parts", std::move(parts)}});
  };
  std::ranges::for_each(page.sections, add);
  if (!page.command.empty()) add(command_section(page.command));
  inja::Environment templates;
  templates.set_html_autoescape(true);
  templates.set_trim_blocks(true);
  templates.set_lstrip_blocks(true);
  const Explorer& explorer = page.explorer;
  out << R"(<!doctype html><html lang="en"><head><meta charset="utf-8">)" << "\n<style>\n"
      << page_style() << explorer.style << "</style>\n";
  templates.render_to(out, templates.parse(page_template()), data);
  write_inert("charts", charts, out);
  write_inert("index", explorer.index, out);
  // The heavy parts come last, so that the page can be read and searched while they load.
  out << "<script>\n" << page_script() << explorer.script << "</script>\n";
  for (const std::string& pack : explorer.packs)
    out << R"(<script type="text/plain" class="pack">)" << pack << "</script>\n";
  if (!charts.empty() || !explorer.script.empty()) out << "<script>" << plotly_script() << "</script>\n";
  out << "</body>\n</html>\n";
}

}  // namespace ledgerwood
