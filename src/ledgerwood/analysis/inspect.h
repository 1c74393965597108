// The `inspect` analysis: how the files were read, what each column holds, and what to run next.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ledgerwood/analysis/accounts.h"
#include "ledgerwood/io/output_folder.h"
#include "ledgerwood/report/page.h"

namespace ledgerwood {

struct ColumnProfile {
  std::string name;
  std::string kind;
  std::string reading;
  std::string role;
  std::size_t missing = 0;
  // Of numbers and dates. The quartiles run from the least value to the greatest.
  double mean = kMissing;
  double deviation = kMissing;
  std::vector<double> quartiles;
  // Values more than three interquartile ranges outside the middle half, and the furthest of them.
  std::size_t outliers = 0;
  Row furthest_row = 0;
  double furthest = kMissing;
  // Of text.
  std::size_t distinct = 0;
  std::string commonest;
  std::size_t commonest_rows = 0;
  bool two_valued = false;
};

struct Coverage {
  std::vector<std::string> periods;
  std::vector<double> rows_by_period;
  std::vector<double> firms_by_rows;  // how many firms have 1, 2, 3... rows
  std::size_t firms_with_gaps = 0;
};

struct Inspection {
  Table table;  // as read or, with --where or --min-periods, the sample; without the dropped columns
  Json data;
  std::vector<ColumnProfile> columns;
  Pairs items;
  Coverage coverage;
  std::vector<std::string> next_commands;
  std::vector<std::string> notices;
  Json options;
};

Inspection inspect(std::span<const InputFile> files, const AccountsOptions& options, const Context& context);

Page inspection_page(const Inspection& inspection);
Json inspection_json(const Inspection& inspection);
std::string terminal_summary(const Inspection& inspection);

// report.html, table.csv and summary.json. They refer to the inspection.
std::vector<OutputFile> output_files(const Inspection& inspection, const Context& context);

}  // namespace ledgerwood
