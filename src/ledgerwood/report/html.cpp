#include <inja/inja.hpp>

#include "ledgerwood/base/version.h"
#include "ledgerwood/report/assets.h"
#include "ledgerwood/report/page.h"

namespace ledgerwood {
namespace {

using Data = inja::json;

struct PartWriter {
  Data operator()(const Paragraph& part) const { return {{"kind", "paragraph"}, {"text", part.text}}; }
  Data operator()(const Bullets& part) const { return {{"kind", "bullets"}, {"items", part.items}}; }
  Data operator()(const Listing& part) const { return {{"kind", "listing"}, {"text", part.text}}; }
  Data operator()(const Grid& part) const {
    return {{"kind", "grid"}, {"caption", part.caption}, {"header", part.header}, {"rows", part.rows}};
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
void write_inert(const Json& value, std::ostream& out) {
  for (const char byte : value.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (byte == '<') {
      out << "\\u003c";
    } else {
      out << byte;
    }
  }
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
  for (const Section& section : page.sections) {
    Data parts = Data::array();
    for (const auto& part : section.parts) parts.push_back(std::visit(PartWriter{charts}, part));
    data["sections"].push_back({{"title", section.title}, {"parts", parts}});
  }
  inja::Environment templates;
  templates.set_html_autoescape(true);
  templates.set_trim_blocks(true);
  templates.set_lstrip_blocks(true);
  templates.render_to(out, templates.parse(page_template()), data);
  out << R"(<script type="application/json" id="charts">)";
  write_inert(charts, out);
  out << "</script>\n";
  if (!charts.empty()) out << "<script>" << plotly_script() << "</script>\n";
  out << "<script>" << page_script() << "</script>\n</body>\n</html>\n";
}

}  // namespace ledgerwood
