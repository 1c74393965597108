// `run`: the analyses that a project file lists, on data that is read once, and their dossier.
#pragma once

#include "ledgerwood/verbs/verb.h"

namespace ledgerwood {

// Saves each analysis into its own folder as it finishes, and returns the dossier. `own` are the options of the `run`
// itself, whose `out` is set here if it was not given.
Outcome run_project(const std::filesystem::path& file, OptionSet& own, const Context& context);

}  // namespace ledgerwood
