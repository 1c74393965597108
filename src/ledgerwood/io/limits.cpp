#include "ledgerwood/io/limits.h"

#include <algorithm>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kLongestName = 10'000;
constexpr std::size_t kLongestCell = 10'000'000;
constexpr std::size_t kAlwaysAllowedBytes = 256 << 20;
constexpr std::size_t kMostTimesStored = 200;
constexpr std::size_t kBytesForCell = 4;  // about what it would take in a CSV file

}  // namespace

void check_column_count(const std::string& source, std::size_t columns) {
  if (columns <= kMostTableColumns) return;
  throw InputError(
      "{}: it has more than {} columns, which is the limit. Export fewer, or check that its rows end in line breaks.",
      source, with_commas(kMostTableColumns));
}

void check_text_lengths(const Table& table) {
  for (const Column& column : table.columns) {
    if (column.name.size() > kLongestName) {
      throw InputError(
          "{}: the column name '{}' is longer than the limit of {} bytes. Shorten it, or check --header-row.",
          table.source, shortened(column.name), with_commas(kLongestName));
    }
    for (const std::string& text : column.levels) {
      if (text.size() <= kLongestCell) continue;
      throw InputError(
          "{}: in column '{}', the cell '{}' is longer than the limit of {} bytes. Shorten it, or look there for a "
          "quotation mark that is not closed.",
          table.source, column.name, shortened(text), with_commas(kLongestCell));
    }
  }
}

bool too_sparse(std::size_t places, std::size_t filled) { return places > 50'000'000 + 100 * filled; }

Allowance::Allowance(std::size_t stored_bytes)
    : whole_(std::max(kAlwaysAllowedBytes, kMostTimesStored * stored_bytes)), left_(whole_) {}

void Allowance::take(const std::string& source, std::size_t bytes) {
  if (bytes > left_) refuse(source);
  left_ -= bytes;
}

void Allowance::take_cells(const std::string& source, std::size_t rows, std::size_t columns) {
  if (columns > 0 && rows > left_ / kBytesForCell / columns) refuse(source);
  take(source, rows * columns * kBytesForCell);
}

void Allowance::refuse(const std::string& source) {
  throw InputError(
      "{}: it unpacks to more than {} times its size, which is the limit. If it is a table of accounts, unpack it or "
      "save it as plain CSV first.",
      source, kMostTimesStored);
}

}  // namespace ledgerwood
