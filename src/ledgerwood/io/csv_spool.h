// A CSV file that is written a table at a time, and waits on disk until it is wanted.
#pragma once

#include <filesystem>
#include <fstream>

#include "ledgerwood/base/context.h"
#include "ledgerwood/table/table.h"

namespace ledgerwood {

class CsvSpool {
 public:
  // On the disk of that folder, which need not exist yet. The file has no name, so it never outlives the process.
  explicit CsvSpool(const std::filesystem::path& folder);

  // Every table has the columns of the first.
  void add(const Table& table, const Context& context);
  void copy(std::ostream& out);

 private:
  std::filesystem::path folder_;
  std::fstream file_;
  std::vector<std::string> names_;
};

}  // namespace ledgerwood
