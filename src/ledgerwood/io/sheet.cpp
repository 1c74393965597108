#include "ledgerwood/io/sheet.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <utility>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/io/cell.h"
#include "ledgerwood/io/layout.h"
#include "ledgerwood/table/dates.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

using Kind = SheetCell::Kind;

void check_spread(const Sheet& sheet, std::size_t places, std::size_t last_row) {
  if (!too_sparse(places, sheet.cells)) return;
  throw InputError("{}, row {}: stray cells lie far outside the table. Delete them, or copy the table to a new sheet.",
                   sheet.source, last_row);
}

std::string text_of(const Sheet& sheet, SheetCell cell) {
  if (cell.kind == Kind::empty) return {};
  if (cell.kind == Kind::text) return sheet.texts[static_cast<std::size_t>(cell.value)];
  if (cell.kind == Kind::date) return date_text(static_cast<Day>(cell.value));
  std::string text = Column::of_numbers("", {cell.value}).text(0);
  // A stored number is in no doubt, so it must not look like 1.234.
  return point_may_group(text) ? text + '0' : text;
}

Column column_of(const Sheet& sheet, std::span<const SheetCell> cells, std::size_t rows) {
  const auto all_are = [&](Kind kind) {
    return std::ranges::all_of(cells, [&](SheetCell cell) {
      return cell.kind == kind || cell.kind == Kind::empty ||
             (cell.kind == Kind::text && spells_missing(trim(text_of(sheet, cell))));
    });
  };
  for (const Kind kind : {Kind::number, Kind::date}) {
    if (!all_are(kind)) continue;
    std::vector<double> values(rows, kMissing);
    std::ranges::transform(cells, values.begin(),
                           [&](SheetCell cell) { return cell.kind == kind ? cell.value : kMissing; });
    return {"", kind == Kind::date ? Column::Kind::date : Column::Kind::number, std::move(values)};
  }
  std::deque<std::string> spelled;
  std::vector<std::string_view> texts(rows);
  for (const auto [row, cell] : std::views::enumerate(cells)) {
    if (cell.kind == Kind::empty) continue;
    texts[row] = cell.kind == Kind::text ? sheet.texts[static_cast<std::size_t>(cell.value)]
                                         : std::as_const(spelled.emplace_back(text_of(sheet, cell)));
  }
  return Column::of_views("", texts);
}

RawTable table_of(Sheet sheet, const ReadOptions& options, const Context& context) {
  // A table may start some columns in.
  std::erase_if(sheet.columns, [](const auto& column) { return column.empty(); });
  std::size_t height = 0;
  for (const auto& column : sheet.columns) height = std::max(height, column.size());
  check_spread(sheet, height * sheet.columns.size(), height);
  TextRows head(std::min(height, kHeadRows));
  for (std::size_t row = 0; row < head.size(); ++row) {
    for (const auto& column : sheet.columns)
      head[row].push_back(row < column.size() ? text_of(sheet, column[row]) : "");
  }
  const Header header = find_header(head, sheet.source, options, context);
  const std::size_t rows = height - header.data_row;
  const auto body = [&](std::size_t i) {
    return std::span(sheet.columns[i]).subspan(std::min(header.data_row, sheet.columns[i].size()));
  };
  RawTable raw{Table{sheet.source, std::vector<Column>(sheet.columns.size())}, all_rows(rows)};
  for (Row& line : raw.lines) line += header.data_row + 1;
  context.parallel_for(sheet.columns.size(),
                       [&](std::size_t i) { raw.table.columns[i] = column_of(sheet, body(i), rows); });
  std::vector<int> filled(rows);
  for (std::size_t i = 0; i < sheet.columns.size(); ++i) {
    for (const auto [row, cell] : std::views::enumerate(body(i))) filled[row] += cell.kind != Kind::empty;
  }
  tidy(raw, header, filled, context);
  return raw;
}

// A cover or a page of notes has one column, or one row.
bool holds_table(const Sheet& sheet) {
  return std::ranges::count_if(sheet.columns, [](const auto& column) {
           return std::ranges::count_if(column, [](SheetCell cell) { return cell.kind != Kind::empty; }) > 1;
         }) > 1;
}

}  // namespace

void Sheet::set(std::size_t row, std::size_t column, SheetCell cell) {
  if (cell.kind == Kind::text) {
    const std::string& text = texts[static_cast<std::size_t>(cell.value)];
    allowance.take(source, text.size());
    if (trim(text).empty()) return;
  }
  if (column >= columns.size()) columns.resize(column + 1);
  std::vector<SheetCell>& down = columns[column];
  if (row >= down.size()) {
    slots += row + 1 - down.size();
    check_spread(*this, slots, row + 1);
    down.resize(row + 1);
  }
  down[row] = cell;
  ++cells;
}

void Sheet::set_text(std::size_t row, std::size_t column, std::string text) {
  texts.push_back(std::move(text));
  set(row, column, {Kind::text, static_cast<double>(texts.size() - 1)});
}

RawTable read_workbook(const std::string& source, std::span<const std::string> names,
                       const std::function<Sheet(std::size_t)>& load, const ReadOptions& options,
                       const Context& context) {
  if (names.empty()) throw InputError("{}: the workbook has no sheet. Save it again as xlsx or CSV.", source);
  if (!options.sheet.empty()) {
    std::size_t chosen = std::ranges::find(names, name_key(options.sheet), name_key) - names.begin();
    for (std::size_t i = 0; i < names.size() && chosen == names.size(); ++i) {
      if (options.sheet == std::to_string(i + 1)) chosen = i;
    }
    if (chosen == names.size()) {
      throw InputError("{}: there is no sheet '{}', which --sheet names. The sheets are {}.", source, options.sheet,
                       quoted_list(names));
    }
    return table_of(load(chosen), options, context);
  }
  for (std::size_t i = 0; i < names.size() && names.size() > 1; ++i) {
    Sheet sheet = load(i);
    if (!holds_table(sheet)) continue;
    context.notice(fmt::format("{}: of the sheets {}, only '{}' is read. Choose another with --sheet.", source,
                               quoted_list(names), names[i]));
    return table_of(std::move(sheet), options, context);
  }
  return table_of(load(0), options, context);
}

}  // namespace ledgerwood
