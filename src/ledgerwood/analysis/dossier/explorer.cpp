#include "ledgerwood/analysis/dossier/explorer.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "ledgerwood/analysis/dossier/records.h"
#include "ledgerwood/analysis/efficiency/types.h"
#include "ledgerwood/report/assets.h"
#include "ledgerwood/report/charts.h"
#include "ledgerwood/report/pack.h"

namespace ledgerwood {
namespace {

// Enough for compression to find the repeats, and few enough to unpack in a few milliseconds.
constexpr std::size_t kFirmsAPack = 32;

// NOLINTBEGIN(modernize-avoid-c-arrays): only an array takes its size from #embed
constexpr unsigned char kDossierScript[] = {
#embed "page/numbers.js" suffix(, )
#embed "page/figures.js" suffix(, )
#embed "page/analyses.js" suffix(, )
#embed "page/firm.js" suffix(, )
#embed "page/watchlist.js"
};
constexpr unsigned char kDossierStyle[] = {
#embed "page/dossier.css"
};
// NOLINTEND(modernize-avoid-c-arrays)

Json flags_json(const std::vector<bool>& flags) { return std::vector<int>(flags.begin(), flags.end()); }

Json column_json(const Column& column) {
  if (column.kind == Column::Kind::number) return chart_numbers(column.numbers);
  Json::array_t texts;
  for (Row row = 0; row < column.size(); ++row) texts.push_back(column.missing(row) ? Json() : Json(column.text(row)));
  return texts;
}

// A relative address, so that the folders can be moved together.
std::string report_address(const Findings& findings, const std::filesystem::path& out) {
  if (!findings.has_report || out.empty()) return {};
  std::string address = ".";
  for (const auto& part : std::filesystem::proximate(findings.folder / "report.html", out)) {
    address += '/';
    for (const unsigned char byte : part.string())
      address += std::isalnum(byte) != 0 || byte == '.' ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return address;
}

Json analysis_json(const FirmRows& analysis, const Watched& watched, const std::filesystem::path& out) {
  const Json& summary = analysis.findings.summary;
  Json json = {{"name", analysis.name},
               {"verb", analysis.findings.kind->verb},
               {"title", analysis.findings.kind->title},
               {"report", report_address(analysis.findings, out)},
               {"warning", watched.warning},
               {"warned", flags_json(watched.warned)},
               {"current", flags_json(watched.current)},
               {"latest", Json::object()}};
  for (const char* key : {"verdict", "caution", "data", "target", "threshold", "months", "protocol", "options"}) {
    if (summary.contains(key)) json[key] = summary[key];
  }
  if (analysis.findings.kind->verb == "efficiency") {
    for (const TypeName& type : kTypes) json["types"][type.code] = fmt::format("{}. {}", type.title, type.meaning);
  }
  for (const Column& column : watched.columns) {
    if (column.name != "reason_1") json["latest"][column.name] = column_json(column);
  }
  return json;
}

// Adds a pack of quartiles for each industry, and for all firms under "". Returns their places.
Json add_industry_packs(const Firms& firms, const FirmRows& analysis, const RatioBook& book,
                        std::vector<std::string>& packs, const Context& context) {
  std::map<std::string, Rows> members;
  for (const auto& [industry, rows] : std::views::zip(firms.industries, analysis.of_firm)) {
    members[""].append_range(rows);
    if (!industry.empty() && !rows.empty()) members[industry].append_range(rows);
  }
  const std::vector<std::pair<std::string, Rows>> groups(members.begin(), members.end());
  const std::size_t first = packs.size();
  packs.resize(first + groups.size());
  context.parallel_for(groups.size(),
                       [&](std::size_t i) { packs[first + i] = pack(book.quartiles(groups[i].second).dump()); });
  Json places = Json::array();
  for (std::size_t i = 0; i < groups.size(); ++i) places.push_back(Json::array({groups[i].first, first + i}));
  return places;
}

}  // namespace

Explorer make_explorer(const Firms& firms, const Watchlist& watchlist, const DossierOptions& options,
                       const Context& context) {
  const Records records(firms, options);
  Explorer explorer{{{"ids", firms.ids},
                     {"names", firms.names},
                     {"industries", firms.industries},
                     {"order", watchlist.order},
                     {"firms_a_pack", kFirmsAPack},
                     {"periods", options.periods}},
                    std::vector<std::string>((firms.ids.size() + kFirmsAPack - 1) / kFirmsAPack),
                    std::string(embedded_text(kDossierScript)),
                    std::string(embedded_text(kDossierStyle))};
  context.parallel_chunks(firms.ids.size(), kFirmsAPack, [&](std::size_t begin, std::size_t end) {
    context.check_cancelled();
    explorer.packs[begin / kFirmsAPack] = pack(records.json(begin, end));
  });
  for (std::size_t i = 0; i < firms.analyses.size(); ++i) {
    Json analysis = analysis_json(firms.analyses[i], watchlist.analyses[i], options.out);
    if (const RatioBook* book = records.book(i)) {
      analysis.update(book->catalogue());
      analysis["industry_packs"] = add_industry_packs(firms, firms.analyses[i], *book, explorer.packs, context);
    }
    explorer.index["analyses"].push_back(std::move(analysis));
  }
  return explorer;
}

}  // namespace ledgerwood
