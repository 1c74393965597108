// A run's output files, which appear only once all of them are written.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "ledgerwood/base/json.h"
#include "ledgerwood/table/table.h"

namespace ledgerwood {

struct OutputFile {
  std::string name;
  std::function<void(std::ostream&)> write;
  std::function<std::shared_ptr<const Table>()> table;  // for a CSV file, the table that it spells out
  std::shared_ptr<Json> document;                       // for a JSON file, likewise
  std::function<void(const std::string&)> set_command;  // for a report, which shows the command that reproduces it
};

// Bytes that are not UTF-8, as a file's name may have, are replaced.
OutputFile json_file(std::string name, Json document);

// The folder itself, or else the nearest one above it that exists.
std::filesystem::path nearest_existing(const std::filesystem::path& folder);

// Throws an InputError if the folder could not be written, so that a long run fails before it starts. Creates nothing.
void check_output_folder(const std::filesystem::path& folder);

// Puts all the files in place or none, and returns the names of the stale files of an earlier run that it removed.
// It neither replaces nor removes one of `inputs`, and waits for any other run that is writing there. A file's name may
// have one subfolder in it.
std::vector<std::string> write_outputs(const std::filesystem::path& folder, std::span<const OutputFile> files,
                                       std::span<const std::filesystem::path> inputs);

}  // namespace ledgerwood
