// The population stability index: how far new values have moved from the training ones.
#pragma once

#include <string_view>
#include <vector>

#include "ledgerwood/base/json.h"
#include "ledgerwood/model/dataset.h"

namespace ledgerwood {

// Shares of the training rows by decile, or by common category, with the rest and then the missing values last.
struct Distribution {
  static Distribution of(const Input& input);
  double stability_index(const Input& input) const;
  // The same in two steps, for rows that come in lots. `counts` starts empty.
  void count(const Input& input, std::vector<double>& counts) const;
  double index_of_counts(const std::vector<double>& counts) const;

  std::string name;
  std::vector<float> marks;  // the deciles' upper edges, or the categories' codes
  std::vector<double> shares;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Distribution, name, marks, shares)

// "stable" under 0.10, "shifted" over 0.25, and "moving" between.
std::string_view stability_verdict(double index);

}  // namespace ledgerwood
