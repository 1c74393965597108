// Each text input replaced by the leading principal components of its embeddings, as the training rows spread them.
#pragma once

#include "ledgerwood/model/model.h"

namespace ledgerwood {

// Without text inputs it fits just as `learner` does. Its models give each text one contribution, the sum of its
// components', and describe() gains "text_components" and "text_map".
LearnerPtr with_text_components(LearnerPtr learner, int components);
ModelPtr load_text_model(const Json& saved, const Loader& load);

// A short text of the training rows, on its input's first two components.
struct TextPlace {
  std::string input;
  std::string text;
  std::size_t rows = 0;
  double first = 0;
  double second = 0;
};

// From a model's describe(): by input, and then commonest first. Empty if it read no short texts.
std::vector<TextPlace> text_places(const Json& description);

}  // namespace ledgerwood
