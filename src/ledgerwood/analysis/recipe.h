// From the user's choices to one Learner that holds everything that learns.
#pragma once

#include "ledgerwood/analysis/auto_learner.h"
#include "ledgerwood/evaluate/search.h"
#include "ledgerwood/prep/resample.h"
#include "ledgerwood/prep/select.h"

namespace ledgerwood {

struct RecipeOptions {
  enum class Calibration : std::uint8_t { platt, none };
  enum class Imputation : std::uint8_t { none, mean, median, knn };
  enum class Encoding : std::uint8_t { none, target };
  enum class Scaling : std::uint8_t { automatic, none, minmax, standard, rank };

  void declare(OptionSet& options);

  std::string learner = "auto";
  Pairs settings;
  Effort effort = Effort::standard;
  Calibration calibration = Calibration::platt;
  int text_components = 8;
  double clip = 0;
  Imputation imputation = Imputation::none;
  int imputing_neighbours = 5;
  Encoding encoding = Encoding::none;
  Scaling scaling = Scaling::automatic;
  SelectionOptions selection;
  double pca = kMissing;
  ResamplingOptions resampling;
  SearchOptions search;
};

// The same preparation around another learner, at its own defaults.
inline RecipeOptions with_learner(RecipeOptions recipe, const std::string& learner) {
  recipe.learner = learner;
  recipe.settings.clear();
  recipe.search = {};
  return recipe;
}

// The steps before resampling, in order: clipping, imputing, encoding, scaling, selection and principal components.
std::vector<Preparation> preparation_of(const RecipeOptions& recipe);

// One calibrated learner with no search, in which `chosen` overrides the recipe's settings.
LearnerPtr single_learner(const RecipeOptions& recipe, const Pairs& chosen);

// Throws an InputError for choices that are unknown or do not go together.
LearnerPtr build_learner(const RecipeOptions& recipe);

}  // namespace ledgerwood
