// The kinds of file that analyses write. Each refers to its arguments until it is written.
#pragma once

#include "ledgerwood/io/csv_writer.h"
#include "ledgerwood/io/output_folder.h"
#include "ledgerwood/report/page.h"

namespace ledgerwood {

// For a table that is made only when it is asked for.
inline OutputFile csv_file(std::string name, const std::function<std::shared_ptr<const Table>()>& table,
                           const Context& context) {
  return {std::move(name), [table, &context](std::ostream& out) { write_csv(*table(), out, context); }, table};
}

inline OutputFile csv_file(std::string name, const Table& table, const Context& context) {
  const auto borrowed = [&table] { return std::shared_ptr<const Table>(std::shared_ptr<void>(), &table); };
  return csv_file(std::move(name), borrowed, context);
}

inline OutputFile report_file(Page page) {
  const auto kept = std::make_shared<Page>(std::move(page));
  return {.name = "report.html",
          .write = [kept](std::ostream& out) { write_html(*kept, out); },
          .set_command = [kept](const std::string& command) { kept->command = command; }};
}

}  // namespace ledgerwood
