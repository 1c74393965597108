// Options that come as JSON, from Python or from another machine.
#pragma once

#include "ledgerwood/base/options.h"

namespace ledgerwood {

// Each value as it would be typed after its flag. A null is left out. Throws an InputError for an unknown name.
Pairs typed_options(const Json& values, const OptionSet& options);

// The inverse of option_values.
template <class Options>
Options options_from(const Json& values) {
  Options made;
  OptionSet set;
  made.declare(set);
  for (const auto& [name, value] : typed_options(values, set)) set.set(name, value);
  return made;
}

}  // namespace ledgerwood
