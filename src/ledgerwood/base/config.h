// Options from a TOML file: `key = value`, an array for a list, and a [table] for KEY=VALUE pairs.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "ledgerwood/base/options.h"

namespace ledgerwood {

// One key of a TOML file.
struct Setting {
  // The key as an option is named: in lower case, with underscores.
  std::string option() const;

  std::string key;
  std::string place;               // the file and line, for messages
  std::string typed;               // its value as it would be typed after a flag
  std::vector<std::string> items;  // an array's elements, or else the one value
  bool is_table = false;
  std::vector<Setting> table;
};

// In the order written, since a formula may use the one above it.
std::vector<Setting> read_settings(const std::filesystem::path& file);
void apply_setting(const Setting& setting, OptionSet& options);

// Options named in `overridden` are skipped, because the caller has its own values for them. Pairs always merge.
void apply_config(const std::filesystem::path& file, OptionSet& options, const std::set<std::string>& overridden = {});

}  // namespace ledgerwood
