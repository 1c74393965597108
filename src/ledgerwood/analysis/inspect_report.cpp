// An inspection as a page, as JSON and as a few lines.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "ledgerwood/analysis/inspect.h"
#include "ledgerwood/analysis/outputs.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/report/charts.h"
#include "ledgerwood/report/format.h"
#include "ledgerwood/table/dates.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kMostBars = 40;
constexpr std::size_t kRowsShown = 10;

double share(std::size_t part, std::size_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

std::vector<std::string> verdict_of(const Inspection& inspection) {
  const Json& data = inspection.data;
  const std::size_t read = data["rows_read"];
  const std::size_t kept = data["rows"];
  const std::size_t firms = data["firms"];
  std::vector<std::string> lines = {
      fmt::format("Read {} and {}.", counted(read, "row"), counted(inspection.columns.size(), "column"))};
  if (kept < read)
    lines[0] += fmt::format(" An analysis would use {} of the rows; the notes say why.", with_commas(kept));
  if (data.contains("first")) {
    lines.push_back(fmt::format("{} {}, from {} to {}.",
                                firms > 0 ? counted(firms, "firm") : "No column names the firm. Rows come",
                                data["periods_a_year"] == 1 ? "by year" : "by quarter",
                                data["first"].get<std::string>(), data["last"].get<std::string>()));
  } else {
    lines.push_back(firms > 0 ? counted(firms, "firm") + ", with no periods."
                              : "No column names the firm or the period, so each row stands alone.");
  }
  if (!inspection.items.empty())
    lines.push_back(fmt::format("{} recognised, so ratios can be computed.",
                                counted(inspection.items.size(), "line item is", "line items are")));
  return lines;
}

Section columns_section(const Inspection& inspection) {
  Grid grid{"How each column was read", {"Column", "Read as", "Role", "Missing", "Holds", "How"}};
  for (const ColumnProfile& column : inspection.columns) {
    std::string holds;
    if (column.distinct > 0) {
      holds = fmt::format("{}; commonest '{}' ({})", counted(column.distinct, "value"), shortened(column.commonest),
                          with_commas(column.commonest_rows));
    } else if (!column.quartiles.empty()) {
      const auto text = [&](double value) {
        return column.kind == "date"                            ? date_text(static_cast<Day>(value))
               : listed(column.role, "period|firm|bookkeeping") ? fmt::format("{}", value)
                                                                : readable(value);
      };
      holds = fmt::format("{} to {}", text(column.quartiles[0]), text(column.quartiles[4]));
    }
    grid.rows.push_back({column.name, column.kind, column.role, with_commas(column.missing), holds, column.reading});
  }
  Section section{"Columns", {grid}};
  if (inspection.items.empty()) return section;
  Grid items{"Line items. Change one with --item ID=COLUMN.", {"Item", "Meaning", "Read from"}};
  for (const auto& [id, columns] : inspection.items)
    items.rows.push_back({id, std::string(find_item(id)->meaning), columns});
  section.parts.emplace_back(std::move(items));
  return section;
}

Section numbers_section(const Inspection& inspection) {
  Grid statistics{
      "Descriptive statistics",
      {"Column", "Mean", "Standard deviation", "Least", "Lower quartile", "Median", "Upper quartile", "Greatest"}};
  Grid outliers{"Outliers: more than three interquartile ranges outside the middle half. None is removed.",
                {"Column", "Outliers", "Share", "Furthest", "Its row"}};
  for (const ColumnProfile& column : inspection.columns) {
    if (column.kind != "number" || column.quartiles.empty() || listed(column.role, "period|firm|bookkeeping|industry"))
      continue;
    std::vector<std::string>& row =
        statistics.rows.emplace_back(std::vector{column.name, readable(column.mean), readable(column.deviation)});
    row.append_range(std::views::transform(column.quartiles, readable));
    if (column.outliers == 0) continue;
    outliers.rows.push_back({column.name, with_commas(column.outliers),
                             percent(share(column.outliers, inspection.table.rows() - column.missing)),
                             readable(column.furthest), with_commas(column.furthest_row)});
  }
  if (statistics.rows.empty()) return {"Numbers", {Paragraph{"No column holds amounts."}}};
  if (outliers.rows.empty()) return {"Numbers", {statistics, Paragraph{"No column has outliers."}}};
  return {"Numbers", {statistics, outliers}};
}

Section missing_section(const Inspection& inspection) {
  std::vector<ColumnProfile> gaps = inspection.columns;
  std::erase_if(gaps, [](const ColumnProfile& column) { return column.missing == 0; });
  if (gaps.empty()) return {"Missing values", {Paragraph{"No cell is missing."}}};
  std::ranges::stable_sort(gaps, std::greater(), &ColumnProfile::missing);
  std::vector<std::string> names;
  std::vector<double> shares;
  for (const ColumnProfile& column : gaps | std::views::take(kMostBars)) {
    names.push_back(column.name);
    shares.push_back(100 * share(column.missing, inspection.table.rows()));
  }
  const std::string note = fmt::format("{} gaps{}.", counted(gaps.size(), "column has", "columns have"),
                                       gaps.size() > kMostBars ? "; these have the most" : "");
  return {"Missing values", {bar_chart("Share of rows missing", note, "% of rows", names, shares)}};
}

Section coverage_section(const Coverage& coverage) {
  Chart periods = xy_chart("Rows in each period", "", "Period", "Rows");
  periods.traces.push_back({{"type", "bar"}, {"x", coverage.periods}, {"y", coverage.rows_by_period}});
  periods.layout["xaxis"]["type"] = "category";
  periods.layout["xaxis"]["nticks"] = 12;
  Section section{"Coverage", {periods}};
  if (coverage.firms_by_rows.empty()) return section;
  Chart lengths =
      xy_chart("Length of each firm's history",
               fmt::format("{} a gap between two rows.", counted(coverage.firms_with_gaps, "firm has", "firms have")),
               "Rows", "Firms");
  lengths.traces.push_back({{"type", "bar"}, {"x0", 1}, {"dx", 1}, {"y", coverage.firms_by_rows}});
  section.parts.emplace_back(std::move(lengths));
  return section;
}

Section first_rows_section(const Table& table) {
  Grid grid{"table.csv has them all.", table.names()};
  for (const Row row : all_rows(std::min(table.rows(), kRowsShown))) {
    std::vector<std::string>& cells = grid.rows.emplace_back();
    for (const Column& column : table.columns) cells.push_back(shortened(column.text(row)));
  }
  return {"First rows", {grid}};
}

}  // namespace

Page inspection_page(const Inspection& inspection) {
  const Table& table = inspection.table;
  Page page{"The table as read", table.source, verdict_of(inspection)};
  std::size_t missing = 0;
  for (const ColumnProfile& column : inspection.columns) missing += column.missing;
  page.headlines = {{"Rows", with_commas(table.rows())},
                    {"Columns", with_commas(table.columns.size())},
                    {"Missing cells", percent(share(missing, table.rows() * table.columns.size()))}};
  if (inspection.data["firms"] > 0)
    page.headlines.push_back({"Firms", with_commas(inspection.data["firms"].get<std::size_t>())});
  page.subtitle += fmt::format(" (digest {})", inspection.data["digest"].get<std::string>());
  page.sections.push_back({"Run next", {Listing{fmt::format("{}", fmt::join(inspection.next_commands, "\n"))}}});
  if (!inspection.notices.empty()) page.sections.push_back({"Notes on reading", {Bullets{inspection.notices}}});
  page.sections.push_back(columns_section(inspection));
  page.sections.push_back(missing_section(inspection));
  if (!inspection.coverage.periods.empty()) page.sections.push_back(coverage_section(inspection.coverage));
  page.sections.push_back(numbers_section(inspection));
  page.sections.push_back(first_rows_section(table));
  return page;
}

Json inspection_json(const Inspection& inspection) {
  Json columns = Json::array();
  for (const ColumnProfile& column : inspection.columns) {
    Json entry = {{"name", column.name},
                  {"kind", column.kind},
                  {"role", column.role},
                  {"reading", column.reading},
                  {"missing", column.missing}};
    if (column.kind == "text") entry.update({{"distinct", column.distinct}, {"commonest", column.commonest}});
    if (column.kind == "number")
      entry.update({{"mean", column.mean},
                    {"deviation", column.deviation},
                    {"quartiles", column.quartiles},
                    {"outliers", column.outliers}});
    columns.push_back(std::move(entry));
  }
  Json items = Json::object();
  for (const auto& [id, source] : inspection.items) items[id] = source;
  const Coverage& coverage = inspection.coverage;
  return {{"analysis", "inspect"},
          {"data", inspection.data},
          {"columns", columns},
          {"items", items},
          {"coverage",
           {{"periods", coverage.periods},
            {"rows", coverage.rows_by_period},
            {"firms_with_gaps", coverage.firms_with_gaps}}},
          {"next", inspection.next_commands},
          {"notices", inspection.notices},
          {"options", inspection.options}};
}

std::string terminal_summary(const Inspection& inspection) {
  return fmt::format("{}\nRun next:\n  {}\n", fmt::join(verdict_of(inspection), "\n"),
                     fmt::join(inspection.next_commands, "\n  "));
}

std::vector<OutputFile> output_files(const Inspection& inspection, const Context& context) {
  return {report_file(inspection_page(inspection)), csv_file("table.csv", inspection.table, context),
          json_file("summary.json", inspection_json(inspection))};
}

}  // namespace ledgerwood
