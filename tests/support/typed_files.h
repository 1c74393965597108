// Small files typed into a test, and what was read from them.
#pragma once

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "ledgerwood/analysis/accounts.h"
#include "support/expect_error.h"
#include "support/scratch_folder.h"

namespace ledgerwood {

// A column's cells as they are written out, with a bar between them.
inline std::string cells(const Column& column) {
  std::vector<std::string> texts;
  for (const Row row : all_rows(column.size())) texts.push_back(column.text(row));
  return fmt::format("{}", fmt::join(texts, "|"));
}

inline std::string cells(const Table& table, std::string_view name) { return cells(table.require(name, "the test")); }

class TypedFiles : public testing::Test {
 protected:
  // The files are called a.csv, b.csv and so on.
  std::vector<InputFile> save(const std::vector<std::string>& texts) const {
    std::vector<InputFile> files;
    files.reserve(texts.size());
    for (const std::string& text : texts)
      files.push_back({folder.write(fmt::format("{:c}.csv", 'a' + static_cast<int>(files.size())), text)});
    return files;
  }

  template <class... Texts>
  Table read(const Texts&... texts) const {
    return read_tables(save({texts...}), options, context);
  }

  template <class... Texts>
  Accounts load(const Texts&... texts) const {
    return load_accounts(save({texts...}), options, context);
  }

  std::string notices() const { return fmt::format("{}", fmt::join(context.notices(), "\n")); }

  ScratchFolder folder;
  AccountsOptions options;
  Context context;
};

}  // namespace ledgerwood
