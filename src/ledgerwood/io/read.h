// Reads a file of any supported format, which is told by its contents and not by its name.
#pragma once

#include <vector>

#include "ledgerwood/base/context.h"
#include "ledgerwood/io/input_file.h"
#include "ledgerwood/io/read_options.h"
#include "ledgerwood/table/facts.h"
#include "ledgerwood/table/table.h"
#include "ledgerwood/table/units.h"

namespace ledgerwood {

struct FileTable {
  Table table;
  Unit title_unit;  // not yet applied, because only some columns are amounts
};

struct Contents {
  std::vector<FileTable> tables;
  Facts facts;  // of all the SEC's files together, since a trailing sum draws on several filings
};

// Adds what the file holds to the contents. A folder or a zip adds each of its data files, and "-" is standard input.
void read_file(const InputFile& file, const ReadOptions& options, Contents& contents, const Context& context);

// Takes over an ArrowArrayStream of Arrow's C interface. The table is for InputFile::of_table.
Table read_arrow_stream(void* stream, const std::string& source, const Context& context);

}  // namespace ledgerwood
