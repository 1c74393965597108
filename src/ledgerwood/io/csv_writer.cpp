#include "ledgerwood/io/csv_writer.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ledgerwood/io/cell.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kCellsAPiece = 1 << 15;
constexpr std::size_t kLongestNumber = 32;

std::string field(std::string_view text) {
  std::string guarded = (runs_as_formula(text) ? "'" : "") + std::string(text);
  // Semicolons and tabs split cells in some spreadsheets, and what followed one could then run as a formula.
  if (guarded.find_first_of(",\"\r\n;\t") == std::string::npos) return guarded;
  std::string quoted = "\"";
  for (const char letter : guarded) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

// A column with each distinct text already in its written form.
struct Prepared {
  const std::vector<double>* numbers = nullptr;
  std::vector<std::int32_t> codes;
  std::vector<std::string> fields;
};

Prepared prepare(const Column& column) {
  if (column.kind == Column::Kind::number) return {&column.numbers};
  Column text = column.as_text();
  for (std::string& level : text.levels) level = field(level);
  return {nullptr, std::move(text.codes), std::move(text.levels)};
}

void write_rows(std::span<const Prepared> columns, std::size_t first, std::size_t last, std::string& text) {
  std::size_t room = (last - first) * (columns.size() * (kLongestNumber + 1) + 2);
  for (const Prepared& column : columns) {
    for (std::size_t row = first; row < last && column.numbers == nullptr; ++row) {
      if (column.codes[row] >= 0) room += column.fields[column.codes[row]].size();
    }
  }
  text.resize_and_overwrite(room, [&](char* start, std::size_t) {
    char* out = start;
    for (std::size_t row = first; row < last; ++row) {
      for (const Prepared& column : columns) {
        if (column.numbers != nullptr) {
          if (const double value = (*column.numbers)[row]; std::isfinite(value)) out = write_number(value, out);
        } else if (column.codes[row] >= 0) {
          out = std::ranges::copy(column.fields[column.codes[row]], out).out;
        }
        *out++ = ',';
      }
      out[-1] = '\n';
    }
    return out - start;
  });
}

}  // namespace

void write_csv(const Table& table, std::ostream& out, const Context& context) {
  out << "\ufeff";
  for (const Column& column : table.columns)
    out << field(column.name) << (&column == &table.columns.back() ? '\n' : ',');
  write_csv_rows(table, out, context);
}

void write_csv_rows(const Table& table, std::ostream& out, const Context& context) {
  if (table.columns.empty()) return;
  std::vector<Prepared> columns(table.columns.size());
  context.parallel_for(columns.size(), [&](std::size_t i) { columns[i] = prepare(table.columns[i]); });

  // One batch of pieces is written while the next is formatted.
  const std::size_t rows_a_piece = kCellsAPiece / columns.size() + 1;
  const std::size_t batch = 16 * static_cast<std::size_t>(context.threads());
  std::vector<std::string> ready(batch);
  std::vector<std::string> next(batch);
  for (std::size_t first = 0; first < table.rows() + batch * rows_a_piece; first += batch * rows_a_piece) {
    context.check_cancelled();
    context.parallel_for(batch + 1, [&](std::size_t task) {
      if (task == 0) {
        for (const std::string& piece : ready) out << piece;
        return;
      }
      const std::size_t begin = std::min(table.rows(), first + (task - 1) * rows_a_piece);
      write_rows(columns, begin, std::min(table.rows(), begin + rows_a_piece), next[task - 1]);
    });
    ready.swap(next);
  }
}

}  // namespace ledgerwood
