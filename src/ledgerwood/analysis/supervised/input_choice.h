// Which columns and computed figures a model may learn from.
#pragma once

#include "ledgerwood/analysis/supervised/schema.h"

namespace ledgerwood {

// What is added to the file's own columns. The user's formulas always are.
enum class Derived : std::uint8_t { automatic, none, ratios, changes };

struct LeftOut {
  enum class Why : std::uint8_t { identifier, date, constant, copy_of_target };

  std::string name;
  Why why;
};

struct InputChoice {
  Schema schema;
  Inputs inputs;
  std::vector<LeftOut> left_out;
};

struct InputRules {
  std::vector<std::string> reserved;  // columns with another job, such as the target or the folds
  Derived derived = Derived::ratios;
  std::vector<std::string> increasing;
  std::vector<std::string> decreasing;
  std::vector<std::string> kept;   // inputs even if they look like identifiers, dates or the target
  std::vector<std::string> texts;  // columns for the encoder
  std::shared_ptr<TextEncoder> encoder;
};

bool is_constant(const Input& input, const Rows& rows);

// `labels` holds the target alone, if there is one. Each column left out goes to the context as a notice.
InputChoice choose_inputs(const Accounts& accounts, const Dataset& labels, const InputRules& rules,
                          const Context& context);

}  // namespace ledgerwood
