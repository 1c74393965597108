#include "ledgerwood/analysis/dossier/watchlist.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ledgerwood/base/text.h"
#include "ledgerwood/report/format.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

void find_warnings(const FirmRows& analysis, const Rows& latest, Watched& watched) {
  const Json& summary = analysis.findings.summary;
  const std::string_view verb = analysis.findings.kind->verb;
  const auto numbers = [&](std::string_view name) {
    return written_column(analysis.findings.main(), name).take(latest).as_numbers();
  };
  // A firm is warned of where the first exceeds the second.
  std::vector<double> value(latest.size());
  std::vector<double> limit(latest.size());
  if (summary.contains("threshold")) {
    watched.warning = fmt::format("{} above {}", analysis.findings.kind->title, percent(summary["threshold"]));
    value = numbers("flag");
  } else if (const std::string target = lower_case(summary.value("target", ""));
             verb == "forecast" &&
             (target.starts_with("roe") || target.starts_with("roa") || listed(target, "ni|eps"))) {
    watched.warning = "A loss is forecast";
    limit = numbers("prediction");
  } else if (verb == "value") {
    watched.warning = "Priced above its fair range";
    value = numbers("actual");
    limit = numbers("upper");
  }
  for (Row firm = 0; firm < latest.size(); ++firm)
    watched.warned.push_back(watched.current[firm] && value[firm] > limit[firm]);
}

Watched watch(const FirmRows& analysis) {
  const Table& table = analysis.findings.main();
  const AnalysisKind& kind = *analysis.findings.kind;
  written_column(table, "row");
  if (kind.verb != "ratios") written_column(table, kind.verb == "efficiency" ? "score" : "prediction");
  Watched watched{.current = analysis.current};
  Rows latest;
  for (Row firm = 0; firm < analysis.of_firm.size(); ++firm) latest.push_back(analysis.latest(firm));
  const std::string names = fmt::format("time|{}", kind.watched);
  for (const auto name : std::views::split(names, '|')) {
    if (const Column* column = table.find(std::string_view(name))) watched.columns.push_back(column->take(latest));
  }
  find_warnings(analysis, latest, watched);
  return watched;
}

std::vector<double> first_risk(const Firms& firms, const Watched& first) {
  const auto prediction = std::ranges::find(first.columns, "prediction", &Column::name);
  if (!listed(firms.analyses.front().findings.kind->verb, "distress|fraud|score"))
    return std::vector<double>(firms.ids.size());
  std::vector<double> risk = prediction->as_numbers();
  std::ranges::replace_if(risk, [](double value) { return std::isnan(value); }, -INFINITY);
  return risk;
}

}  // namespace

Watchlist make_watchlist(const Firms& firms) {
  const std::size_t count = firms.ids.size();
  Watchlist list{{}, std::vector<bool>(count), std::vector<double>(count), all_rows(count)};
  for (const FirmRows& analysis : firms.analyses) {
    const Watched& watched = list.analyses.emplace_back(watch(analysis));
    for (Row firm = 0; firm < count; ++firm) {
      list.current[firm] = list.current[firm] || watched.current[firm];
      list.warnings[firm] += watched.warned[firm] ? 1 : 0;
    }
  }
  const std::vector<double> risk = first_risk(firms, list.analyses.front());
  std::ranges::stable_sort(list.order, std::greater(), [&](Row firm) {
    return std::tuple<bool, double, double>(list.current[firm], list.warnings[firm], risk[firm]);
  });
  return list;
}

Table Watchlist::table(const Firms& firms) const {
  Table all{
      "watchlist",
      {Column::of_text("id", firms.ids), Column::of_text("name", firms.names),
       Column::of_text("industry", firms.industries), Column::of_numbers("current", {current.begin(), current.end()}),
       Column::of_numbers("warnings", warnings)}};
  for (const auto& [watched, analysis] : std::views::zip(analyses, firms.analyses)) {
    std::vector<Column> columns = watched.columns;
    std::erase_if(columns, [](const Column& column) { return column.name == "flag"; });
    if (!watched.warning.empty())
      columns.push_back(Column::of_numbers("warning", {watched.warned.begin(), watched.warned.end()}));
    for (Column& column : columns) column.name = analysis.name + "_" + column.name;
    all.columns.append_range(std::views::as_rvalue(columns));
  }
  return all.take(order);
}

}  // namespace ledgerwood
