// One reader for each format of table.
#pragma once

#include "ledgerwood/io/bytes.h"
#include "ledgerwood/io/raw_table.h"
#include "ledgerwood/io/zip.h"
#include "ledgerwood/table/facts.h"

namespace ledgerwood {

// What comes before the rows of delimited text: titles, the names of the columns, and any labels and units.
struct CsvHead {
  std::size_t length = 0;
  char delimiter = ',';
  std::vector<std::string> names;
};
CsvHead csv_head(std::string_view text, const std::string& source, const ReadOptions& options);
// The length of the whole rows at the start of the text.
std::size_t whole_csv_rows(std::string_view text, char delimiter);

// The bytes must be UTF-8.
RawTable read_csv(const Bytes& bytes, const ReadOptions& options, const Context& context);
RawTable read_parquet(const Bytes& bytes, const Context& context);
// An Arrow file or stream.
RawTable read_feather(const Bytes& bytes, const Context& context);
RawTable read_xlsx(Zip& workbook, const ReadOptions& options, const Context& context);
RawTable read_xls(const Bytes& bytes, const ReadOptions& options, const Context& context);

// Stata, SAS and SPSS.
bool is_statistics_file(std::string_view contents);
RawTable read_statistics_file(const Bytes& bytes, const ReadOptions& options);

// The SEC's company facts, and its quarterly financial statement data sets.
Facts read_company_facts(const Bytes& bytes, const ReadOptions& options);
Facts read_statement_data_set(Zip& zip, const ReadOptions& options, const Context& context);

}  // namespace ledgerwood
