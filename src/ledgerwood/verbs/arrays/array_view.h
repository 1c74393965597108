// A caller's matrix of numbers, in any layout, as a model's inputs.
#pragma once

#include <cstddef>

#include "ledgerwood/base/context.h"
#include "ledgerwood/model/dataset.h"

namespace ledgerwood {

struct ArrayView {
  ArrayView slice(std::size_t begin, std::size_t end) const;

  const void* data;
  bool single;  // floats, or else doubles
  std::size_t rows;
  std::size_t columns;
  std::ptrdiff_t row_step;  // in values
  std::ptrdiff_t column_step;
};

// Inputs with the names and categories of `pattern` and the array's values, where a category is its code. A value too
// large for single precision is missing, and is added to `too_large`.
Inputs inputs_from(const ArrayView& array, const Inputs& pattern, std::size_t& too_large, const Context& context);

}  // namespace ledgerwood
