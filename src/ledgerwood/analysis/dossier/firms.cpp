#include "ledgerwood/analysis/dossier/firms.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "ledgerwood/analysis/supervised/listing.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/table/combine.h"

namespace ledgerwood {
namespace {

const Json& data_of(const FirmRows& analysis) { return analysis.findings.summary.at("data"); }

// Row numbers mean the same only in the same data.
Column rows_as_firms(const FirmRows& analysis, const FirmRows& first) {
  const Table& table = analysis.findings.main();
  const Column& numbers = written_column(table, "row");
  const bool alike = data_of(analysis).at("digest") == data_of(first).at("digest");
  std::vector<std::string> ids(table.rows());
  for (Row row = 0; row < ids.size(); ++row)
    ids[row] = "Row " + numbers.text(row) + (alike ? "" : " of " + analysis.name);
  return Column::of_text("id", ids);
}

void place_rows(FirmRows& analysis, const FirmRows& first, const Context& context) {
  const Table& table = analysis.findings.main();
  analysis.has_ids = data_of(analysis).at("firms") > 0;
  const Column ids = analysis.has_ids ? written_column(table, "id") : rows_as_firms(analysis, first);
  analysis.panel = Panel::of(&ids, table.find("time"));
  if (const std::size_t unplaced = table.rows() - analysis.panel.order().size(); unplaced > 0)
    context.notice(fmt::format("Left out {} of {} with no firm or period.", counted(unplaced, "row"), analysis.name));
}

void add_firms(Firms& firms, FirmRows& analysis, const Context& context) {
  std::unordered_map<std::string, Row> known;
  for (Row firm = 0; firm < firms.ids.size(); ++firm) known.emplace(without_zeros(firms.ids[firm]), firm);
  for (Row firm = 0; firm < firms.ids.size(); ++firm) known[firms.ids[firm]] = firm;
  const std::size_t before = firms.ids.size();
  const std::vector<std::string>& ids = analysis.panel.firm_names;
  for (const std::string& id : ids) {
    if (id.empty()) continue;
    auto found = known.find(id);
    if (found == known.end()) found = known.find(std::string(without_zeros(id)));
    // Within one table, 01 and 1 are two firms.
    const bool matched = found != known.end() &&
                         (firms.ids[found->second] == id || !std::ranges::binary_search(ids, firms.ids[found->second]));
    analysis.firm_of_id[id] = matched ? found->second : firms.ids.size();
    if (!matched) firms.ids.push_back(id);
  }
  const FirmRows& first = firms.analyses.front();
  if (data_of(analysis).at("digest") == data_of(first).at("digest") && data_of(analysis)["id"] == data_of(first)["id"])
    return;
  context.notice(fmt::format("{} and {} come from different data or ids. Of the {} in {}, {} matched an earlier id.",
                             first.name, analysis.name, counted(analysis.firm_of_id.size(), "firm"), analysis.name,
                             with_commas(analysis.firm_of_id.size() - (firms.ids.size() - before))));
}

// Each firm's latest text in the column, from the first table that has one.
std::vector<std::string> firm_texts(const Firms& firms, std::string_view name) {
  std::vector<std::string> texts(firms.ids.size());
  for (const FirmRows& analysis : firms.analyses) {
    if (const Column* column = analysis.findings.main().find(name)) {
      for (const auto& [text, rows] : std::views::zip(texts, analysis.of_firm)) {
        for (std::size_t i = 0; i < rows.size() && text.empty(); ++i) text = column->text(rows[i]);
      }
    }
    for (const auto& table : std::views::values(analysis.findings.tables)) {
      const Column* ids = table->find("id");
      const Column* column = table->find(name);
      if (ids == nullptr || column == nullptr || table.get() == &analysis.findings.main()) continue;
      for (Row row = 0; row < table->rows(); ++row) {
        const auto firm = analysis.firm_of_id.find(ids->text(row));
        if (firm != analysis.firm_of_id.end() && texts[firm->second].empty()) texts[firm->second] = column->text(row);
      }
    }
  }
  return texts;
}

}  // namespace

const Column& written_column(const Table& table, std::string_view name) {
  if (const Column* column = table.find(name)) return *column;
  throw InputError("{}: it has lost its column '{}'. Run that analysis again.", table.source, name);
}

Firms join_by_firm(std::vector<Findings> all, const Context& context) {
  std::ranges::stable_sort(all, {}, &Findings::kind);
  Firms firms;
  for (Findings& findings : all) {
    std::string name = findings.name();
    for (int copy = 2; std::ranges::contains(firms.analyses, name, &FirmRows::name); ++copy)
      name = fmt::format("{}_{}", findings.name(), copy);
    FirmRows& analysis = firms.analyses.emplace_back(std::move(findings), std::move(name));
    place_rows(analysis, firms.analyses.front(), context);
    add_firms(firms, analysis, context);
  }
  for (FirmRows& analysis : firms.analyses) {
    analysis.of_firm.resize(firms.ids.size());
    const Panel& panel = analysis.panel;
    const auto firm_of = [&](Row row) { return analysis.firm_of_id.at(panel.firm_names[panel.firm[row]]); };
    const Rows placed = panel.order();
    for (const Row row : placed | std::views::reverse) analysis.of_firm[firm_of(row)].push_back(row);
    analysis.current.resize(firms.ids.size());
    for (const Row row : latest_rows(panel, placed)) analysis.current[firm_of(row)] = true;
  }
  firms.names = firm_texts(firms, "name");
  firms.industries = firm_texts(firms, "industry");
  return firms;
}

}  // namespace ledgerwood
