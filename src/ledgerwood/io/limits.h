// What a file may hold. docs/limits.md states each figure.
#pragma once

#include <cstddef>
#include <string>

#include "ledgerwood/table/table.h"

namespace ledgerwood {

inline constexpr std::size_t kMostTableColumns = 20'000;
inline constexpr std::size_t kLongestRow = 64 << 20;

void check_column_count(const std::string& source, std::size_t columns);
// Of its names and cells.
void check_text_lengths(const Table& table);
// Whether a grid of so many places is out of all proportion to the cells that are filled.
bool too_sparse(std::size_t places, std::size_t filled);

// How much one stored file may unpack to, over all its members and all its layers.
class Allowance {
 public:
  explicit Allowance(std::size_t stored_bytes);

  std::size_t whole() const { return whole_; }
  // Each throws an InputError once too much has been taken.
  void take(const std::string& source, std::size_t bytes);
  void take_cells(const std::string& source, std::size_t rows, std::size_t columns);
  [[noreturn]] static void refuse(const std::string& source);

 private:
  std::size_t whole_;
  std::size_t left_;
};

}  // namespace ledgerwood
