// What the command line prints: results on standard output; progress, notices and errors on standard error.
#pragma once

#include <string_view>

#include "ledgerwood/base/context.h"
#include "ledgerwood/base/json.h"

namespace ledgerwood::cli {

// Draws a progress bar only on a terminal. The first Ctrl-C stops the run cleanly, and a second one kills it.
Observer terminal_observer(bool quiet);

// Each replaces control characters, so that text from a file cannot steer the terminal, and uses colour only on a
// terminal where NO_COLOR is not set.
void print_result(std::string_view text);
void print_error(std::string_view text);
void print_json(const Json& document);
void print_json_error(std::string_view text);

}  // namespace ledgerwood::cli
