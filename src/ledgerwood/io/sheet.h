// The cells of one worksheet, in whichever format it was stored.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ledgerwood/io/limits.h"
#include "ledgerwood/io/raw_table.h"

namespace ledgerwood {

struct SheetCell {
  enum class Kind : std::uint8_t { empty, number, date, text };

  Kind kind = Kind::empty;
  double value = 0;  // a number, days since 1970, or a position in the sheet's texts
};

struct Sheet {
  // Rows and columns count from 0.
  void set(std::size_t row, std::size_t column, SheetCell cell);
  void set_text(std::size_t row, std::size_t column, std::string text);

  std::string source;
  Allowance& allowance;                         // for its texts, each of which may be shown in many cells
  std::vector<std::vector<SheetCell>> columns;  // each as long as its last cell
  std::vector<std::string> texts;
  std::size_t slots = 0;
  std::size_t cells = 0;
};

// The table on the sheet that --sheet names or, without it, on the first that holds one.
RawTable read_workbook(const std::string& source, std::span<const std::string> names,
                       const std::function<Sheet(std::size_t)>& load, const ReadOptions& options,
                       const Context& context);

}  // namespace ledgerwood
