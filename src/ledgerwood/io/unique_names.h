// Names for a whole table's columns, numbered as Table::unused_name would number them, in linear time.
#pragma once

#include <fmt/format.h>

#include <string>
#include <unordered_map>

namespace ledgerwood {

class UniqueNames {
 public:
  std::string add(const std::string& wanted) {
    std::string name = wanted;
    while (!copies_.try_emplace(name, 1).second) name = fmt::format("{} ({})", wanted, ++copies_[wanted]);
    return name;
  }

 private:
  std::unordered_map<std::string, int> copies_;
};

}  // namespace ledgerwood
