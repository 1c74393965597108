// What one analysis wrote, from its folder or straight from its run.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ledgerwood/base/context.h"
#include "ledgerwood/io/input_file.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

// Lists are "a|b|c".
struct AnalysisKind {
  std::string_view verb;
  std::string_view title;
  std::string_view main_file;    // a row for each firm and period
  std::string_view other_files;  // used where they exist
  std::string_view watched;      // the main file's columns that the watchlist takes
};

struct Findings {
  // It refers to what the files refer to.
  static Findings of_run(const std::filesystem::path& folder, std::span<const OutputFile> files);

  std::string name() const { return folder.filename().string(); }
  const Table& main() const { return *tables.at(std::string(kind->main_file)); }
  const Table* table(const std::string& file) const;

  std::filesystem::path folder;
  const AnalysisKind* kind = nullptr;
  Json summary;
  std::map<std::string, std::shared_ptr<const Table>> tables;
  bool has_report = false;
};

// Each is an analysis's folder, a file in one, or a folder of such folders.
std::vector<Findings> read_findings(std::span<const InputFile> folders, const Context& context);

}  // namespace ledgerwood
