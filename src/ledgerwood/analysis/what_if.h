// `score --what-if`: the same rows, with some columns set to one value.
#pragma once

#include "ledgerwood/analysis/supervised/schema.h"

namespace ledgerwood {

// Sets each named column in every row, earlier periods included. Throws an InputError if the model would not notice.
void apply_scenario(Table& table, const Pairs& scenario, const Schema& schema);

// Gives the scenario's predictions their real outcomes back, and puts the real predictions and the differences beside
// them.
void compare_with_as_is(Table& scenario, const Table& as_is);
Json describe_differences(const Table& compared);

inline constexpr std::string_view kWhatIfCaution =
    "This is association, not cause: it shows what the model expects of such firms, not what the change would do.";

}  // namespace ledgerwood
