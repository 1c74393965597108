#pragma once

#include "ledgerwood/base/error.h"

namespace ledgerwood {

// Every row was filtered out. In one part of a larger table, that is no fault.
class NoRowsLeft : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace ledgerwood
