// A project file: the data, the options that its analyses share, and a table for each analysis.
#pragma once

#include "ledgerwood/base/config.h"
#include "ledgerwood/verbs/verb.h"

namespace ledgerwood {

struct Step {
  std::string name;  // of its table, and of its folder
  const Verb* verb;
  std::vector<InputFile> files;
  std::vector<Setting> settings;  // the shared ones that apply to it, then its own
  bool listed = true;             // else it was added for the dossier's sake
};

struct Project {
  std::filesystem::path out;
  std::vector<Step> steps;
  std::vector<Setting> dossier;
};

// Paths in the file are relative to its folder. Throws an InputError that names the line at fault.
Project read_project(const std::filesystem::path& file);

}  // namespace ledgerwood
