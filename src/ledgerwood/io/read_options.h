// What the user, and the analysis that wants the table, can say about how a file is read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ledgerwood/base/options.h"

namespace ledgerwood {

enum class DecimalMark : std::uint8_t { automatic, point, comma };
enum class DateOrder : std::uint8_t { automatic, day_first, month_first };

struct ReadOptions {
  void declare(OptionSet& options);

  std::string encoding;
  std::string delimiter;
  std::string sheet;
  int header_row = 0;
  DecimalMark decimal = DecimalMark::automatic;
  DateOrder date_order = DateOrder::automatic;

  // Columns by name; those that a file lacks are ignored.
  std::vector<std::string> text_columns;    // text, as typed
  std::vector<std::string> number_columns;  // numbers, with any other cell missing and reported
  std::vector<std::string> code_columns;    // text unless every cell is a number
  std::vector<std::string> unused_columns;  // left as text where a reading is in doubt

  bool keep_empty_rows = false;  // in a text file of numbers alone

  // For a piece of a file, whose rows are numbered as in the whole, and whose last row need be no footnote.
  std::uint32_t rows_before = 0;
  bool rows_follow = false;

  // Of the thousands of tags in the SEC's files, those to read. Sorted.
  std::vector<std::string> tags;
};

}  // namespace ledgerwood
