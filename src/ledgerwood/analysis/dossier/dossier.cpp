#include "ledgerwood/analysis/dossier/dossier.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "ledgerwood/analysis/dossier/explorer.h"
#include "ledgerwood/analysis/outputs.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/base/version.h"

namespace ledgerwood {
namespace {

constexpr int kUsualPeriods = 10;
// Each period adds about half a kilobyte a firm to the page.
constexpr int kFewerPeriods = 5;
constexpr std::size_t kManyFirms = 5000;

std::size_t count_true(const std::vector<bool>& flags) { return std::ranges::count(flags, true); }

Json analysis_summary(const FirmRows& analysis, const Watched& watched) {
  const Json& summary = analysis.findings.summary;
  Json json = {{"analysis", analysis.findings.kind->verb},
               {"source", summary.at("data").at("source")},
               {"digest", summary["data"].at("digest")},
               {"firms", analysis.firm_of_id.size()},
               {"current_firms", count_true(watched.current)},
               {"verdict", summary.contains("verdict") ? summary["verdict"].at(0) : Json("")},
               {"caution", summary.value("caution", false)}};
  if (!watched.warning.empty()) json.update({{"warning", watched.warning}, {"warned", count_true(watched.warned)}});
  return json;
}

std::vector<std::string> dossier_verdict(const Json& summary) {
  const Json& counts = summary["metrics"];
  const std::string firms = counted(counts["current_firms"], "current firm");
  std::vector<std::string> doubtful;
  bool warns = false;
  for (const auto& [name, analysis] : summary["analyses"].items()) {
    if (analysis["caution"]) doubtful.push_back(name);
    warns = warns || analysis.contains("warning");
  }
  std::vector<std::string> verdict{warns ? fmt::format("Of {}, {} a warning, and {} more than one.", firms,
                                                       counted(counts["warned"], "has", "have"),
                                                       counted(counts["warned_twice"], "has", "have"))
                                         : fmt::format("There are figures for {}.", firms)};
  if (!doubtful.empty())
    verdict.push_back(fmt::format("Read the verdict on {} below before relying on it.", quoted_list(doubtful)));
  if (warns) verdict.emplace_back("A warning is a reason to look closer, and not a finding about the firm.");
  return verdict;
}

Json dossier_summary(const Firms& firms, const Watchlist& watchlist, const DossierOptions& options,
                     const Context& context) {
  const auto warned = [&](double least) {
    return std::ranges::count_if(watchlist.warnings, [least](double count) { return count >= least; });
  };
  Json summary = {{"analysis", "dossier"},
                  {"version", version()},
                  {"verdict", nullptr},
                  {"metrics",
                   {{"firms", firms.ids.size()},
                    {"current_firms", count_true(watchlist.current)},
                    {"warned", warned(1)},
                    {"warned_twice", warned(2)}}},
                  {"analyses", Json::object()},
                  {"protocol", Json::object()},
                  {"baselines", Json::object()}};
  for (const auto& [analysis, watched] : std::views::zip(firms.analyses, watchlist.analyses)) {
    summary["analyses"][analysis.name] = analysis_summary(analysis, watched);
    for (const char* key : {"protocol", "baselines"}) {
      if (analysis.findings.summary.contains(key)) summary[key][analysis.name] = analysis.findings.summary[key];
    }
  }
  summary["verdict"] = dossier_verdict(summary);
  summary["notices"] = context.notices();
  summary["options"] = option_values(options);
  return summary;
}

Page dossier_page(const Json& summary, const Firms& firms) {
  const Json& counts = summary["metrics"];
  Page page{.title = "Company dossier", .verdict = summary["verdict"]};
  page.headlines.push_back({"Current firms", with_commas(counts["current_firms"]),
                            fmt::format("of {} in the data", with_commas(counts["firms"]))});
  Grid trust{"Each analysis's own verdict. Its report has the evidence.", {"Analysis", "Verdict", "How it was tested"}};
  Grid data{"What each analysis read", {"Analysis", "Data", "Digest", "Firms", "Current firms"}};
  std::vector<std::string> sources;
  std::vector<std::string> commands;
  for (const FirmRows& source : firms.analyses) {
    const Json& analysis = summary["analyses"][source.name];
    if (analysis.contains("warning")) {
      page.headlines.push_back({analysis["warning"], with_commas(analysis["warned"]),
                                fmt::format("of {}", counted(analysis["current_firms"], "firm"))});
    }
    if (const std::string verdict = analysis["verdict"]; !verdict.empty()) {
      trust.rows.push_back({source.name, (analysis["caution"] ? "Caution: " : "") + verdict,
                            source.findings.summary.value("/protocol/description"_json_pointer, "")});
    }
    data.rows.push_back({source.name, analysis["source"], analysis["digest"], with_commas(analysis["firms"]),
                         with_commas(analysis["current_firms"])});
    if (!std::ranges::contains(sources, data.rows.back()[1])) sources.push_back(data.rows.back()[1]);
    if (source.findings.summary.contains("command")) commands.push_back(source.findings.summary["command"]);
  }
  page.subtitle = fmt::format("{}", fmt::join(sources, "; "));
  if (!trust.rows.empty()) page.sections.push_back({"How far to trust it", {trust}});
  Section method{"Data and method", {data}};
  if (!commands.empty()) method.parts.emplace_back(Listing{fmt::format("{}", fmt::join(commands, "\n"))});
  if (!summary["notices"].empty()) method.parts.emplace_back(Bullets{summary["notices"]});
  page.sections.push_back(std::move(method));
  page.sections.push_back(
      {"Limits",
       {Bullets{{"Firms are matched by id alone, and each analysis gives its own latest row for a firm.",
                 "A firm is current if it has a row within a year of an analysis's last period, or two where most "
                 "firms have "
                 "yet to report that year. Only current rows raise warnings.",
                 "An industry is the firms in this data that last had that label. One with fewer than five gives way "
                 "to all firms."}}}});
  return page;
}

}  // namespace

void DossierOptions::declare(OptionSet& options) {
  options.integer("periods", periods, 0, 400,
                  fmt::format("The latest periods that a firm's page shows. With 0 it is {}, or {} for over {} firms.",
                              kUsualPeriods, kFewerPeriods, with_commas(kManyFirms)));
  options.list("ratios", ratios, "Ratios to show besides the usual ones, or 'all'.");
}

Dossier make_dossier(std::vector<Findings> findings, DossierOptions options, const Context& context) try {
  if (std::ranges::none_of(findings, [](const Findings& each) { return each.kind->verb == "ratios"; }))
    context.notice("There are no ratios, classic scores or statement lines. Add the folder of 'ledgerwood ratios'.");
  const Firms firms = join_by_firm(std::move(findings), context);
  if (firms.ids.empty()) throw InputError("No row of these results names a firm. Run the analyses with --id.");
  if (options.periods == 0) options.periods = firms.ids.size() > kManyFirms ? kFewerPeriods : kUsualPeriods;
  const Watchlist watchlist = make_watchlist(firms);
  Dossier dossier{.watchlist = watchlist.table(firms), .summary = dossier_summary(firms, watchlist, options, context)};
  dossier.page = dossier_page(dossier.summary, firms);
  dossier.page.explorer = make_explorer(firms, watchlist, options, context);
  return dossier;
} catch (const Json::exception& error) {
  throw InputError("A summary.json is not as Ledgerwood wrote it ({}). Run that analysis again.", error.what());
}

std::vector<OutputFile> output_files(const Dossier& dossier, const Context& context) {
  return {report_file(dossier.page), json_file("summary.json", dossier.summary),
          csv_file("watchlist.csv", dossier.watchlist, context)};
}

std::string terminal_summary(const Dossier& dossier) {
  std::string text = dossier.page.verdict.front() + "\n";
  for (const auto& [name, analysis] : dossier.summary["analyses"].items()) {
    if (analysis.contains("warning"))
      text += fmt::format("  {:>7}  {}\n", with_commas(analysis["warned"]), analysis["warning"].get<std::string>());
  }
  return text;
}

}  // namespace ledgerwood
