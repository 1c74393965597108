// Where the table is among the other things that people put in a sheet or a text file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ledgerwood/io/raw_table.h"

namespace ledgerwood {

// How many of a file's first rows are looked at to find its header.
inline constexpr std::size_t kHeadRows = 250;

using TextRows = std::vector<std::vector<std::string>>;

struct Header {
  std::size_t data_row = 0;  // the first row below it
  std::vector<std::string> names;
  std::vector<std::string> labels;  // as long as the names, or empty
  std::vector<Unit> units;          // likewise
  Unit title_unit;
  bool rows_follow = false;  // in another piece of the file
};

// Passes over title rows, and takes in rows of labels and units such as CSMAR's.
Header find_header(const TextRows& head, const std::string& source, const ReadOptions& options, const Context& context);

// "Source: ...", "* Restated", "注:...".
bool starts_note(std::string_view text);

// Names the columns, and removes what holds no data: empty rows and columns, footnotes, totals and repeated headers.
// `filled` counts each row's cells that are not empty.
void tidy(RawTable& raw, const Header& header, std::span<const int> filled, const Context& context);

bool names_period(const std::string& name);
// Where the columns are periods and the rows are items, turns the table so that each period is a row.
void periods_to_rows(RawTable& raw, const ReadOptions& options, const Context& context);

}  // namespace ledgerwood
