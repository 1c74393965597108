// Fits on other machines. A task is a recipe, its training rows and its random stream, and the answer is a saved model,
// so any analysis whose learner comes from build_learner sends its windows, folds and candidates to the workers.
#pragma once

#include <string>
#include <string_view>

#include "ledgerwood/analysis/recipe.h"

namespace ledgerwood {

// The learner that single_learner gives, which fits on a worker whenever its context has any.
LearnerPtr portable_learner(const RecipeOptions& recipe, const Pairs& chosen);

// What a worker does with a task. Notices and bad input go back in the answer.
std::string answer_task(std::string_view task, int threads, const std::function<bool()>& cancelled);

}  // namespace ledgerwood
