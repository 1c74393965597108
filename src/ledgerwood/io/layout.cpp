#include "ledgerwood/io/layout.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/io/cell.h"
#include "ledgerwood/io/limits.h"
#include "ledgerwood/io/unique_names.h"
#include "ledgerwood/table/dates.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kMostNoticesOfKind = 20;

using Cells = std::vector<std::string>;

std::size_t filled_cells(const Cells& row) {
  return std::ranges::count_if(row, [](const std::string& cell) { return !trim(cell).empty(); });
}

// Years may head columns, so they do not count as data.
std::size_t amounts_in(const Cells& row) {
  return std::ranges::count_if(row, [](const std::string& cell) {
    if (!parse_amount(cell).valid()) return false;
    const auto period = period_of_text(cell);
    return !period || date_of(period->day).year < 1900 || trim(cell).size() == 5;
  });
}

bool comment(const Cells& row) { return !row.empty() && row[0].starts_with("# "); }

// The first of the fullest rows above the first row of data.
std::size_t header_row(const TextRows& head, const std::string& source) {
  std::size_t width = 0;
  for (const Cells& row : head) width = std::max(width, comment(row) ? 0 : filled_cells(row));
  const auto is_data = [&](const Cells& row) {
    return !comment(row) && 2 * filled_cells(row) > width && amounts_in(row) > 0 && !starts_note(row[0]);
  };
  const std::size_t data = std::ranges::find_if(head, is_data) - head.begin();
  std::size_t fullest = 0;
  for (std::size_t row = 0; row < data; ++row)
    fullest = std::max(fullest, comment(head[row]) ? 0 : filled_cells(head[row]));
  if (2 * fullest > width || data == head.size()) {
    for (std::size_t row = 0; row < data; ++row) {
      const std::size_t filled = filled_cells(head[row]);
      if (filled == 0 || (comment(head[row]) && width > 0)) continue;
      if (4 * filled >= 3 * fullest ||
          (trim(head[row][0]).empty() && filled + 1 >= fullest && head[row].size() >= fullest)) {
        return row;
      }
    }
  }
  // A header with a number in it must have more words than the row below, or count its columns from 0 or 1.
  const Cells& first = head[data];
  const bool counts =
      first.size() > 2 && listed(first[1], "0|1|2") && first[2] == std::to_string(std::stoi(first[1]) + 1);
  if (counts || (data + 1 < head.size() && amounts_in(first) < amounts_in(head[data + 1]) &&
                 2 * amounts_in(first) <= filled_cells(first))) {
    return data;
  }
  throw InputError(
      "{}, row {}: this looks like data, and there are no column names above it. Add a row of names, or "
      "point to it with --header-row.",
      source, data + 1);
}

bool unit_row(const Cells& row) {
  const auto is_unit = [](const std::string& cell) {
    return listed(trim(cell), "没有单位|%|股") || parse_unit(cell).has_value();
  };
  if (std::ranges::contains(row, "没有单位")) return true;
  // Units stand under amounts, so a row with nothing else but dashes holds no data.
  const auto units = std::ranges::count_if(row, is_unit);
  const auto blanks = std::ranges::count_if(row, [](const std::string& cell) { return spells_missing(trim(cell)); });
  return units + blanks == std::ssize(row) && (units >= 2 || (units == 1 && trim(row[0]).empty()));
}

// On one line, and without the apostrophe that our own files put before "+/- change".
Cells header_cells(const Cells& row) {
  Cells names;
  for (const std::string& cell : row) {
    std::string name(unguarded(trim(cell)));
    std::erase(name, '\r');
    std::ranges::replace(name, '\n', ' ');
    names.push_back(std::move(name));
  }
  return names;
}

std::string first_text(const Table& table, Row row) {
  const auto found = std::ranges::find_if(table.columns, [&](const Column& column) { return !column.missing(row); });
  return found == table.columns.end() ? "" : std::string(trim(found->text(row)));
}

bool has_amount(const Table& table, Row row) {
  return std::ranges::any_of(table.columns,
                             [&](const Column& column) { return parse_amount(column.text(row)).valid(); });
}

// Names have capitals: "Bank of New York", but "All figures are unaudited".
bool reads_as_sentence(std::string_view text) {
  return std::ranges::count_if(std::views::split(text, ' '),
                               [](auto word) { return !word.empty() && word[0] >= 'a' && word[0] <= 'z'; }) >= 2;
}

// Whether some column's last cell is the sum of those above it. A company may be called Total.
bool adds_up(const Table& table, std::span<const Row> rows) {
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    return std::ranges::any_of(std::array{&Amount::with_point, &Amount::with_comma}, [&](auto reading) {
      const auto value = [&](Row row) { return (parse_amount(column.text(row)).*reading).value_or(0); };
      const double total = value(rows.back());
      if (total == 0) return false;
      const double sum =
          std::ranges::fold_left(rows.first(rows.size() - 1) | std::views::transform(value), 0.0, std::plus());
      return std::abs(sum - total) < 1e-3 * std::abs(total) && rows.size() > 2;
    });
  });
}

// Notes and a row of totals at the foot. Returns where the data end.
std::size_t end_of_data(const RawTable& raw, const Rows& rows, std::span<const int> filled, const Context& context) {
  const Table& table = raw.table;
  const int width = static_cast<int>(table.columns.size());
  std::size_t end = rows.size();
  for (int sums_left = 10; end > 1 && width > 1; --end) {
    const Row row = rows[end - 1];
    const std::string text = first_text(table, row);
    const bool sparse = filled[row] == 1 || 2 * filled[row] <= width;
    const bool apart = raw.lines[row] > raw.lines[rows[end - 2]] + 1 && text.contains(' ');
    const bool total_word = listed(lower_case(text), "total|totals|total:|grand total|sum|合计|总计");
    const bool note = has_amount(table, row)
                          ? sparse && starts_note(text)
                          : starts_note(text) || (sparse && (apart || total_word || reads_as_sentence(text)));
    const bool total = total_word && sums_left-- > 0 && adds_up(table, std::span(rows).first(end));
    if (!note && !total) break;
    context.notice(fmt::format("{}, row {}: left out as {}: '{}'.", table.source, raw.lines[row],
                               total ? "a row of totals" : "a footnote", shortened(text)));
  }
  return end;
}

bool repeats_header(const Table& table, const Header& header, Row row) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    if (column.kind != Column::Kind::text) return false;
    std::string_view cell = column.missing(row) ? "" : trim(column.levels[column.codes[row]]);
    if (cell.starts_with("\ufeff")) cell.remove_prefix(3);
    if (cell != (i < header.names.size() ? header.names[i] : "")) return false;
  }
  return true;
}

bool holds_nothing(const Column& column) {
  return std::ranges::all_of(column.numbers, [](double value) { return std::isnan(value); }) &&
         std::ranges::all_of(column.codes, [&](int code) { return code < 0 || trim(column.levels[code]).empty(); });
}

// So that a footnote's words do not count among a column's values.
void forget_unused_levels(Column& column) {
  std::vector<std::int32_t> renumbered(column.levels.size(), -1);
  std::vector<std::string> used;
  for (std::int32_t& code : column.codes) {
    if (code < 0) continue;
    if (renumbered[code] < 0) {
      renumbered[code] = static_cast<std::int32_t>(used.size());
      used.push_back(std::move(column.levels[code]));
    }
    code = renumbered[code];
  }
  column.levels = std::move(used);
}

void name_columns(RawTable& raw, const Header& header, const Context& context) {
  Table named{raw.table.source};
  UniqueNames names;
  std::size_t repeats = 0;
  for (std::size_t i = 0; i < raw.table.columns.size(); ++i) {
    Column& column = raw.table.columns[i];
    const std::string name = i < header.names.size() ? header.names[i] : "";
    if (name.empty() && holds_nothing(column)) continue;
    column.name = names.add(name.empty() ? fmt::format("column {}", i + 1) : name);
    if (!name.empty() && column.name != name && ++repeats <= kMostNoticesOfKind) {
      context.notice(fmt::format("{}: the name '{}' is repeated, so column {} is called '{}'.", named.source,
                                 shortened(name), i + 1, shortened(column.name)));
    }
    if (i < header.labels.size()) column.label = header.labels[i];
    if (!header.units.empty()) raw.units.push_back(i < header.units.size() ? header.units[i] : Unit{});
    named.columns.push_back(std::move(column));
  }
  if (repeats > kMostNoticesOfKind) {
    context.notice(fmt::format("{}: {} numbered in the same way.", named.source,
                               counted(repeats - kMostNoticesOfKind, "more name is", "more names are")));
  }
  raw.table = std::move(named);
}

}  // namespace

bool starts_note(std::string_view text) {
  const std::string lower = lower_case(plain_form(trim(text)));
  return std::ranges::any_of(
      std::array{"source:",     "sources:", "note:",     "notes:",   "data source", "generated ", "exported ",
                 "downloaded ", "created ", "copyright", "©",        "* ",          "** ",        "# ",
                 "(1) ",        "```",      "注:",       "数据来源", "资料来源",    "说明:"},
      [&](const char* start) { return lower.starts_with(start); });
}

Header find_header(const TextRows& head, const std::string& source, const ReadOptions& options,
                   const Context& context) {
  for (const Cells& row : head) check_column_count(source, row.size());
  if (std::ranges::all_of(head, [](const Cells& row) { return filled_cells(row) == 0; })) {
    throw InputError("{}: the file is empty. It needs a row of column names and rows of data.", source);
  }
  const std::size_t row = options.header_row > 0 ? options.header_row - 1 : header_row(head, source);
  if (row >= head.size() || filled_cells(head[row]) == 0) {
    throw InputError("{}: row {} is empty. Check --header-row.", source, row + 1);
  }
  Header header{row + 1, header_cells(head[row])};
  header.rows_follow = options.rows_follow;
  std::vector<std::string> titles;
  for (std::size_t above = 0; above < row; ++above) {
    std::string title;
    for (const std::string& cell : head[above]) title += cell + " ";
    if (trim(title).empty()) continue;
    titles.push_back(shortened(trim(title)));
    header.title_unit = unit_in_title(title).value_or(header.title_unit);
  }
  if (!titles.empty()) {
    context.notice(fmt::format("{}: the column names are in row {}; left out above them: {}.", source, row + 1,
                               quoted_list(titles, 3)));
  }
  if (const auto corner = unit_in_title(header.names[0])) header.title_unit = *corner;
  const auto below = [&](std::size_t by) {
    return header.data_row + by < head.size() ? head[header.data_row + by] : Cells();
  };
  if ((unit_row(below(1)) && amounts_in(below(0)) == 0) || std::ranges::contains(below(0), "证券代码")) {
    header.labels = header_cells(head[header.data_row++]);
  }
  if (unit_row(below(0))) {
    context.notice(fmt::format("{}: row {} is read as the columns' units.", source, header.data_row + 1));
    for (const std::string& cell : head[header.data_row++]) header.units.push_back(parse_unit(cell).value_or(Unit{}));
  }
  return header;
}

void tidy(RawTable& raw, const Header& header, std::span<const int> filled, const Context& context) {
  Table& table = raw.table;
  Rows rows = rows_where(filled.size(), [&](Row row) { return filled[row] > 0; });
  if (rows.empty()) {
    throw InputError("{}: there are column names in row {} but no data below them. Export the file again.",
                     table.source, header.data_row);
  }
  if (!header.rows_follow) rows.resize(end_of_data(raw, rows, filled, context));
  if (const std::size_t empty = rows.back() + 1 - rows.size(); empty > 0) {
    context.notice(fmt::format("{}: {} left out.", table.source, counted(empty, "empty row is", "empty rows are")));
  }
  const auto left_out = [&](std::string_view what, auto matches) {
    if (const std::size_t count = std::erase_if(rows, matches); count > 0) {
      context.notice(fmt::format("{}: left out {} {}.", table.source, counted(count, "row"), what));
    }
  };
  left_out("repeating the column names", [&](Row row) { return repeats_header(table, header, row); });
  left_out("of comment", [&](Row row) {
    return filled[row] == 1 && table.columns.size() > 1 && first_text(table, row).starts_with('#') &&
           !spells_missing(first_text(table, row));
  });
  if (rows.empty()) throw InputError("{}: there are no rows of data. Export the file again.", table.source);
  if (rows.size() < filled.size()) {
    context.parallel_for(table.columns.size(), [&](std::size_t i) {
      table.columns[i] = table.columns[i].take(rows);
      forget_unused_levels(table.columns[i]);
    });
    raw.lines = take(raw.lines, rows);
  }
  raw.title_unit = header.title_unit;
  name_columns(raw, header, context);
}

}  // namespace ledgerwood
