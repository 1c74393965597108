#include "ledgerwood/export/saved_parts.h"

#include "ledgerwood/table/names.h"

namespace ledgerwood {

void refuse_other_fields(const Json& saved, std::string_view known) {
  for (const auto& [name, value] : saved.items()) {
    if (!value.empty() && !listed(name, known)) throw NotExportable("a part named '{}'", name);
  }
}

void refuse_kind(const std::string& kind) {
  static const std::map<std::string, std::string_view> names = {
      {"clip", "clipped inputs (--clip-inputs)"},
      {"components", "principal components (--pca)"},
      {"forecaster", "the horizons and intervals of a forecast"},
      {"found_ratios", "found ratios"},
      {"fractional_tree", "a tree that shares a gap between its branches (--learner c45)"},
      {"linear", "a linear model"},
      {"naive_bayes", "a naive Bayes model"},
      {"nearest", "a vote of nearest rows (--learner knn)"},
      {"neighbour_imputer", "gaps filled from nearest rows (--impute knn)"},
      {"network", "a network"},
      {"rank_scale", "inputs scaled by rank"},
      {"scale", "scaled or imputed inputs"},
      {"stack", "a stack of learners"},
      {"svm", "a support vector machine"},
      {"valuer", "the multiples and peers of a valuation"}};
  const auto found = names.find(kind);
  if (found != names.end()) throw NotExportable("{}", found->second);
  throw NotExportable("a part of kind '{}'", kind);
}

std::string checked_kind(const Json& part) {
  static const std::map<std::string, std::string> fields = {{"anchored", "anchor|moves|levels"},
                                                            {"forecaster", "subject|origin|coverage|horizons"},
                                                            {"intervals", "scaled_errors|model|spread"},
                                                            {"seen_inputs", "kept"},
                                                            {"blend", "intercept|members"},
                                                            {"clip", "limits"},
                                                            {"found_ratios", "ratios|names"},
                                                            {"linear", "unit|terms|scores"},
                                                            {"pipeline", "transforms|model"},
                                                            {"rank_scale", "steps"},
                                                            {"remark", "description"},
                                                            {"scale", "adjustments"},
                                                            {"selection", "kept"},
                                                            {"shifted_odds", "shifts|model"},
                                                            {"stack", "members|final|background"},
                                                            {"trees", "unit|ensemble"},
                                                            {"target_statistics", "outputs|tables"}};
  std::string kind = part.at("kind");
  const auto found = fields.find(kind);
  if (found == fields.end()) refuse_kind(kind);
  refuse_other_fields(part, "kind|description|" + found->second);
  return kind;
}

}  // namespace ledgerwood
