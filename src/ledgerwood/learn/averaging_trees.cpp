#include "ledgerwood/learn/averaging_trees.h"

#include <algorithm>

#include "ledgerwood/base/saved.h"

namespace ledgerwood {

// The saved form shows through any wrapper, such as the one in which a search describes its winner.
std::optional<AveragingTrees> averaging_trees(const Model& model) {
  const Json saved = model.save();
  const Json* part = &saved;
  const auto changes_nothing = [](const Json& transform) { return transform.at("kind") == "remark"; };
  while (part->at("kind") == "pipeline" && std::ranges::all_of(part->at("transforms"), changes_nothing))
    part = &part->at("model");
  if (part->at("kind") != "trees" || !part->at("description").contains("averaging")) return {};
  const Json& leaves = part->at("description").at("averaging");
  const auto has = [&](const char* name) { return leaves.contains(name) && leaves[name].is_number(); };
  check_saved(has("learning_rate") && has("reg_lambda"), "the settings of its trees");
  return AveragingTrees{Ensemble::load(part->at("ensemble")), leaves.at("learning_rate"), leaves.at("reg_lambda")};
}

}  // namespace ledgerwood
