// What an analysis reads: a file, or what a file would hold, already in memory.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "ledgerwood/table/table.h"

namespace ledgerwood {

struct InputFile {
  static InputFile of_table(Table cells) {
    std::string name = cells.source;
    return {std::move(name), std::make_shared<const Table>(std::move(cells))};
  }
  static InputFile of_bytes(std::string name, std::string contents) {
    return {std::move(name), nullptr, std::make_shared<const std::string>(std::move(contents))};
  }

  bool in_memory() const { return table != nullptr || bytes != nullptr; }

  std::filesystem::path path;          // in memory, only a name for messages
  std::shared_ptr<const Table> table;  // its text may yet prove to be numbers or dates, as a file's may
  std::shared_ptr<const std::string> bytes;
};

}  // namespace ledgerwood
