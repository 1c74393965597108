#include "ledgerwood/analysis/dossier/records.h"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>

#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kMostPeers = 10;
constexpr int kRatioDigits = 4;
constexpr int kResultDigits = 6;
// Statement lines keep their cents, and lose only the rounding errors of sums.
constexpr int kAmountDigits = 15;

void write_text(std::string_view text, std::string& out) {
  out += Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Replaces the comma after the last element, if there is one.
void close_with(char bracket, std::string& out) {
  if (out.ends_with(',')) out.pop_back();
  out += bracket;
  out += ',';
}

void write_array(std::string_view name, std::span<const Row> rows, std::string& out, const auto& write_cell) {
  write_text(name, out);
  out += ":[";
  for (const Row row : rows) {
    write_cell(row);
    out += ',';
  }
  close_with(']', out);
}

void write_cell(const Column& column, Row row, int digits, std::string& out) {
  if (column.missing(row) || (column.kind == Column::Kind::number && std::isinf(column.numbers[row]))) {
    out += "null";
  } else if (column.kind != Column::Kind::number) {
    write_text(column.text(row), out);
  } else if (const double value = column.numbers[row]; std::abs(value) < 1e15 && value == std::floor(value)) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), static_cast<std::int64_t>(value));
  } else {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:.{}g}"), value, digits);
  }
}

void write_columns(const Table& table, std::span<const Row> rows, std::string& out) {
  for (const Column& column : table.columns) {
    if (listed(column.name, "id|name|industry|peers")) continue;
    const int digits = listed(column.name, "prediction|actual|lower|upper|current") ? kResultDigits : kRatioDigits;
    write_array(column.name, rows, out, [&](Row row) { write_cell(column, row, digits, out); });
  }
}

std::span<const Row> first_rows(const Rows& rows, std::size_t most) {
  return std::span(rows).first(std::min(most, rows.size()));
}

// The firm that each row of another file is about, by its id or else by its row of the data.
Rows firms_named(const FirmRows& analysis, const Column* ids, const Column* rows) {
  Rows firms;
  if (ids != nullptr && analysis.has_ids) {
    for (Row row = 0; row < ids->size(); ++row) {
      const auto found = analysis.firm_of_id.find(ids->text(row));
      firms.push_back(found == analysis.firm_of_id.end() ? kNoRow : found->second);
    }
  } else if (const Column* own = analysis.findings.main().find("row"); rows != nullptr && own != nullptr) {
    const std::vector<double> numbers = own->as_numbers();
    std::unordered_map<double, Row> firm_of_row;
    for (Row firm = 0; firm < analysis.of_firm.size(); ++firm) {
      for (const Row row : analysis.of_firm[firm]) firm_of_row[numbers[row]] = firm;
    }
    for (const double row : rows->as_numbers()) firms.push_back(firm_of_row.contains(row) ? firm_of_row[row] : kNoRow);
  }
  return firms;
}

}  // namespace

Records::Records(const Firms& firms, const DossierOptions& options) : firms_(firms), periods_(options.periods) {
  for (const FirmRows& analysis : firms.analyses) {
    std::optional<RatioBook>& book = books_.emplace_back();
    if (analysis.findings.kind->verb == "ratios") book.emplace(analysis, options.ratios);
    sides_.push_back(side_tables(analysis, periods_));
  }
}

std::vector<Records::SideTable> Records::side_tables(const FirmRows& analysis, std::size_t periods) {
  std::vector<SideTable> sides;
  for (const auto& [file, table] : analysis.findings.tables) {
    if (!listed(file, "peers.csv|productivity.csv|types.csv|values.csv")) continue;
    SideTable& side = sides.emplace_back(file.substr(0, file.find('.')), *table);
    const Rows peers = firms_named(analysis, table->find("peer_id"), table->find("peer_row"));
    if (!peers.empty()) {
      side.table.columns.push_back(Column::of_numbers("peer_firm", {peers.begin(), peers.end()}));
      std::ranges::replace(side.table.columns.back().numbers, kNoRow, kMissing);
    }
    side.of_firm.resize(analysis.of_firm.size());
    for (const auto [row, firm] : std::views::enumerate(firms_named(analysis, table->find("id"), table->find("row")))) {
      if (firm != kNoRow) side.of_firm[firm].push_back(row);
    }
    const Panel panel = Panel::of(nullptr, table->find("time"));
    const auto end = [&](Row row) { return panel.has_time() ? panel.end[row] : 0; };
    const Column* rank = table->find("rank");
    const std::vector<double> ranks = rank != nullptr ? rank->as_numbers() : std::vector<double>(table->rows());
    for (const auto [rows, own] : std::views::zip(side.of_firm, analysis.of_firm)) {
      std::ranges::stable_sort(rows, std::greater(), end);
      if (file != "peers.csv") {
        rows.resize(std::min(rows.size(), periods));
      } else if (!rows.empty()) {
        const std::int32_t latest = panel.has_time() && analysis.panel.has_time() ? analysis.panel.end[own.front()] : 0;
        std::erase_if(rows, [&](Row row) { return end(row) != latest || ranks[row] > kMostPeers; });
      }
    }
    const bool peers_linked = !peers.empty() && !std::ranges::contains(peers, kNoRow);
    std::erase_if(side.table.columns, [&](const Column& column) {
      if (file == "values.csv") return !column.name.starts_with("reason_");
      return listed(column.name, "row|rank|fair_multiple") ||
             (column.name == "weight" && table->find("firm_weight") != nullptr) ||
             (peers_linked && listed(column.name, "peer_row|peer_id|peer_name"));
    });
  }
  return sides;
}

std::vector<std::string> Records::latest_reasons(Row firm) const {
  std::vector<std::string> reasons;
  const auto add = [&](const Table& table, const Rows& rows) {
    for (const Column& column : table.columns) {
      if (!rows.empty() && column.name.starts_with("reason_")) reasons.push_back(column.text(rows.front()));
    }
  };
  for (const auto& [analysis, sides] : std::views::zip(firms_.analyses, sides_)) {
    if (analysis.findings.kind->verb == "forecast") reasons.push_back(analysis.findings.summary.value("target", ""));
    add(analysis.findings.main(), analysis.of_firm[firm]);
    for (const SideTable& side : sides) add(side.table, side.of_firm[firm]);
  }
  return reasons;
}

void Records::write_findings(std::size_t analysis, Row firm, std::string& out) const {
  const FirmRows& source = firms_.analyses[analysis];
  write_columns(source.findings.main(), first_rows(source.of_firm[firm], periods_), out);
  out += R"("beside":{)";
  for (const SideTable& side : sides_[analysis]) {
    if (side.of_firm[firm].empty()) continue;
    out += fmt::format(R"("{}":{{)", side.name);
    write_columns(side.table, side.of_firm[firm], out);
    close_with('}', out);
  }
  close_with('}', out);
}

void Records::write_ratios(std::size_t analysis, Row firm, std::string& out) const {
  const FirmRows& source = firms_.analyses[analysis];
  const RatioBook& book = *books_[analysis];
  const Rows& own = source.of_firm[firm];
  const Panel& panel = source.panel;
  const auto rows_for = [&](int years) { return first_rows(own, periods_ + years * panel.periods_a_year); };
  int most_years = 0;
  out += R"("figures":{)";
  for (const auto& [name, years] : book.needed_for(latest_reasons(firm))) {
    most_years = std::max(most_years, years);
    const Column& column = book.column(name);
    const int digits = book.is_line_item(name) ? kAmountDigits : kRatioDigits;
    write_array(name, rows_for(years), out, [&](Row row) {
      if (!column.missing(row) || column.kind == Column::Kind::text) return write_cell(column, row, digits, out);
      write_text(book.gap_reason(name, row), out);
    });
  }
  close_with('}', out);
  const std::span<const Row> rows = rows_for(most_years);
  for (const char* name : {"time", "row"}) {
    if (const Column* column = source.findings.main().find(name))
      write_array(name, rows, out, [&](Row row) { write_cell(*column, row, kAmountDigits, out); });
  }
  write_array("period", rows, out, [&](Row row) { out += std::to_string(panel.has_time() ? panel.period[row] : 0); });
  out += R"("earlier":{)";
  for (const auto& [lag, earlier] : book.earlier_rows()) {
    write_array(std::to_string(lag), rows, out, [&](Row row) {
      out += earlier[row] < 0 ? "null" : std::to_string(std::ranges::find(own, earlier[row]) - own.begin());
    });
  }
  close_with('}', out);
}

std::string Records::json(std::size_t begin, std::size_t end) const {
  std::string out = "[";
  for (Row firm = begin; firm < end; ++firm) {
    out += '[';
    for (std::size_t analysis = 0; analysis < books_.size(); ++analysis) {
      if (firms_.analyses[analysis].latest(firm) == kNoRow) {
        out += "null,";
        continue;
      }
      out += '{';
      books_[analysis] ? write_ratios(analysis, firm, out) : write_findings(analysis, firm, out);
      close_with('}', out);
    }
    close_with(']', out);
  }
  out.back() = ']';
  return out;
}

}  // namespace ledgerwood
