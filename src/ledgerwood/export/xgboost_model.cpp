#include "ledgerwood/export/xgboost_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "ledgerwood/base/saved.h"
#include "ledgerwood/model/model.h"
#include "ledgerwood/tree/tree.h"

namespace ledgerwood {
namespace {

// What a tree's input is, in terms of the model's own inputs.
struct TreeInput {
  int input;
  bool is_category;
  std::vector<float> statistics;  // the numbers that stand for gaps and then each category; empty if none do
};
using TreeInputs = std::vector<TreeInput>;

// Its trees split on the model's own inputs.
struct TreeSum {
  Ensemble ensemble;
  ScoreUnit unit;
};

TreeInputs unchanged_inputs(const TreeInputs& inputs, const Json& /*saved*/) { return inputs; }

TreeInputs selected_inputs(const TreeInputs& inputs, const Json& saved) {
  TreeInputs kept;
  for (const std::size_t place : saved.at("kept")) {
    check_saved(place < inputs.size(), "the selected inputs");
    kept.push_back(inputs[place]);
  }
  return kept;
}

TreeInputs inputs_as_statistics(const TreeInputs& inputs, const Json& saved) {
  TreeInputs replaced;
  std::size_t next = 0;
  for (const TreeInput& input : inputs) {
    if (!input.is_category) replaced.push_back(input);
    for (int k = 0; input.is_category && k < saved.at("outputs"); ++k)
      replaced.push_back({input.input, false, saved.at("tables").at(next++)});
  }
  return replaced;
}

// A cut through the categories' statistics is a split on the categories.
void split_on_categories(Tree& tree, Node& node, const std::vector<float>& statistics) {
  const bool missing_left = tree.goes_left(node, statistics[0]);
  std::vector<float> others;
  for (std::size_t code = 0; code + 1 < statistics.size(); ++code) {
    if (tree.goes_left(node, statistics[code + 1]) != missing_left) others.push_back(static_cast<float>(code));
  }
  node.missing_left = missing_left;
  node.category_set = static_cast<int>(tree.category_sets.size());
  tree.category_sets.push_back(std::move(others));
}

TreeSum tree_sum(const TreeInputs& inputs, const Json& saved);

TreeSum sum_of_trees(const TreeInputs& inputs, const Json& saved) {
  Ensemble ensemble = Ensemble::load(saved.at("ensemble"));
  check_saved(ensemble.inputs == std::ssize(inputs), "the trees' inputs");
  for (Tree& tree : ensemble.trees) {
    for (Node& node : tree.nodes) {
      if (node.is_leaf()) continue;
      const TreeInput& source = inputs[node.input];
      if (!source.statistics.empty()) split_on_categories(tree, node, source.statistics);
      node.input = source.input;
    }
  }
  return {std::move(ensemble), load_unit(saved)};
}

TreeSum sum_of_pipeline(const TreeInputs& inputs, const Json& saved) {
  static const std::map<std::string, TreeInputs (*)(const TreeInputs&, const Json&)> steps = {
      {"remark", unchanged_inputs}, {"selection", selected_inputs}, {"target_statistics", inputs_as_statistics}};
  TreeInputs prepared = inputs;
  for (const Json& step : saved.at("transforms")) prepared = handler_for(steps, step)(prepared, step);
  return tree_sum(prepared, saved.at("model"));
}

// For a part whose scores are then scaled or shifted.
TreeSum additive_sum(const TreeInputs& inputs, const Json& saved) {
  TreeSum sum = tree_sum(inputs, saved);
  if (sum.unit == ScoreUnit::probability) throw NotExportable("a calibration of trees' votes");
  return sum;
}

TreeSum sum_of_blend(const TreeInputs& inputs, const Json& saved) {
  TreeSum whole{{.base = {saved.at("intercept").get<double>()}}};
  for (const Json& member : saved.at("members")) {
    refuse_other_fields(member, "name|weight|model");
    TreeSum part = additive_sum(inputs, member.at("model"));
    const double weight = member.at("weight");
    whole.unit = part.unit;
    whole.ensemble.base[0] += weight * part.ensemble.base[0];
    for (Tree& tree : part.ensemble.trees) {
      for (double& value : tree.values) value *= weight;
      whole.ensemble.trees.push_back(std::move(tree));
    }
  }
  return whole;
}

TreeSum sum_of_shifted_odds(const TreeInputs& inputs, const Json& saved) {
  TreeSum sum = additive_sum(inputs, saved.at("model"));
  for (int k = 0; k < sum.ensemble.outputs(); ++k) sum.ensemble.base[k] += saved.at("shifts").at(k).get<double>();
  return sum;
}

TreeSum tree_sum(const TreeInputs& inputs, const Json& saved) {
  static const std::map<std::string, TreeSum (*)(const TreeInputs&, const Json&)> models = {
      {"blend", sum_of_blend},
      {"pipeline", sum_of_pipeline},
      {"shifted_odds", sum_of_shifted_odds},
      {"trees", sum_of_trees}};
  return handler_for(models, saved)(inputs, saved);
}

// XGBoost sends a value left if it is below the threshold, and a category right if it is in the set.
Json xgboost_tree(const Tree& tree, int k, std::size_t id, const std::vector<InputSpec>& inputs) {
  constexpr float kHighest = std::numeric_limits<float>::max();
  std::vector<int> order{0}, parents{std::numeric_limits<int>::max()}, left, right, features, default_left, on_set;
  std::vector<int> members, set_nodes, set_starts, set_sizes;
  std::vector<float> values, conditions, gains, covers;
  for (int at = 0; at < std::ssize(order); ++at) {
    const Node& node = tree.nodes[order[at]];
    const bool splits = !node.is_leaf();
    const bool categorical = splits && node.category_set >= 0;
    const int next = static_cast<int>(order.size());
    values.push_back(static_cast<float>(tree.values[order[at] * tree.width + k]));
    conditions.push_back(splits ? std::nextafter(node.threshold, kHighest) : values.back());
    gains.push_back(static_cast<float>(std::min<double>(node.gain, kHighest)));
    covers.push_back(static_cast<float>(node.cover));
    features.push_back(splits ? node.input : 0);
    left.push_back(splits ? next : -1);
    right.push_back(splits ? next + 1 : -1);
    default_left.push_back(categorical || node.missing_left);
    on_set.push_back(categorical);
    if (!splits) continue;
    const int swapped = categorical && !node.missing_left ? 1 : 0;
    order.insert(order.end(), {node.left + swapped, node.left + 1 - swapped});
    parents.insert(parents.end(), 2, at);
    if (!categorical) continue;
    std::vector<float> set = tree.category_sets[node.category_set];
    // A set may not be empty, so it gets a code that no category has.
    if (set.empty()) set.push_back(static_cast<float>(inputs[node.input].categories.size()));
    set_nodes.push_back(at);
    set_starts.push_back(static_cast<int>(members.size()));
    set_sizes.push_back(static_cast<int>(set.size()));
    members.append_range(set);
  }
  return {{"id", id},
          {"tree_param",
           {{"num_deleted", "0"},
            {"num_feature", std::to_string(inputs.size())},
            {"num_nodes", std::to_string(order.size())},
            {"size_leaf_vector", "1"}}},
          {"parents", parents},
          {"left_children", left},
          {"right_children", right},
          {"split_indices", features},
          {"split_conditions", conditions},
          {"split_type", on_set},
          {"default_left", default_left},
          {"base_weights", values},
          {"loss_changes", gains},
          {"sum_hessian", covers},
          {"categories", members},
          {"categories_nodes", set_nodes},
          {"categories_segments", set_starts},
          {"categories_sizes", set_sizes}};
}

// With these, XGBoost matches a data frame's categories by name. It holds and compares them as signed bytes.
Json xgboost_categories(const std::vector<InputSpec>& inputs) {
  Json columns = Json::array();
  std::vector<std::size_t> segments{0};
  Rows sorted;
  for (const InputSpec& spec : inputs) {
    std::vector<std::vector<signed char>> names;
    std::vector<std::size_t> offsets(spec.categories.empty() ? 0 : 1);
    std::vector<int> bytes;
    for (const std::string& category : spec.categories) {
      bytes.append_range(names.emplace_back(category.begin(), category.end()));
      offsets.push_back(bytes.size());
    }
    Rows order = all_rows(names.size());
    std::ranges::sort(order, [&](Row a, Row b) { return names[a] < names[b]; });
    sorted.append_range(order);
    segments.push_back(sorted.size());
    columns.push_back({{"offsets", offsets}, {"values", bytes}});
  }
  if (sorted.empty()) return {{"enc", Json::array()}, {"feature_segments", Json::array()}, {"sorted_idx", sorted}};
  return {{"enc", columns}, {"feature_segments", segments}, {"sorted_idx", sorted}};
}

Json xgboost_booster(Ensemble ensemble, const std::vector<InputSpec>& inputs) {
  // XGBoost adds in single precision, so the base goes last, where it cannot drown the small leaves.
  for (int k = 0; k < ensemble.outputs(); ++k)
    ensemble.trees.push_back({.nodes = {{.cover = 1}}, .values = {ensemble.base[k]}, .output = k});
  Json trees = Json::array();
  std::vector<int> outputs;
  std::vector<std::size_t> rounds{0};
  for (const Tree& tree : ensemble.trees) {
    for (int k = 0; k < tree.width; ++k) {
      trees.push_back(xgboost_tree(tree, k, trees.size(), inputs));
      outputs.push_back(tree.output + k);
      if (outputs.back() + 1 == ensemble.outputs()) rounds.push_back(trees.size());
    }
  }
  Json model = {{"cats", xgboost_categories(inputs)},
                {"gbtree_model_param", {{"num_parallel_tree", "1"}, {"num_trees", std::to_string(trees.size())}}},
                {"iteration_indptr", rounds},
                {"tree_info", outputs}};
  model["trees"] = std::move(trees);
  Json booster = {{"name", "gbtree"}};
  booster["model"] = std::move(model);
  return booster;
}

}  // namespace

std::vector<std::string> xgboost_names(const std::vector<InputSpec>& inputs) {
  std::vector<std::string> names;
  for (const InputSpec& spec : inputs) {
    std::string name = spec.name;
    std::ranges::replace_if(name, [](char letter) { return std::string_view("[]<").contains(letter); }, '_');
    while (name != spec.name &&
           (std::ranges::contains(names, name) || std::ranges::contains(inputs, name, &InputSpec::name)))
      name += '_';
    names.push_back(std::move(name));
  }
  return names;
}

Json xgboost_model(const ExportSubject& subject) {
  TreeInputs inputs;
  std::vector<std::string> types;
  for (const InputSpec& spec : subject.inputs) {
    inputs.push_back({static_cast<int>(inputs.size()), !spec.categories.empty()});
    types.emplace_back(spec.categories.empty() ? "float" : "c");
  }
  auto [ensemble, unit] = tree_sum(inputs, subject.model);
  const std::string outputs = std::to_string(ensemble.outputs());
  const bool softmax = unit == ScoreUnit::log_odds && ensemble.outputs() > 1;
  const bool logistic = unit == ScoreUnit::log_odds && !softmax;
  const Json objective = softmax
                             ? Json{{"name", "multi:softprob"}, {"softmax_multiclass_param", {{"num_class", outputs}}}}
                             : Json{{"name", logistic ? "binary:logistic" : "reg:squarederror"},
                                    {"reg_loss_param", {{"scale_pos_weight", "1"}}}};
  Json learner = {{"attributes", Json::object()},
                  {"feature_names", xgboost_names(subject.inputs)},
                  {"feature_types", types},
                  {"objective", objective},
                  {"learner_model_param",
                   {{"base_score", logistic ? "[5E-1]" : "[0E0]"},
                    {"boost_from_average", "0"},
                    {"num_class", softmax ? outputs : "0"},
                    {"num_feature", std::to_string(inputs.size())},
                    {"num_target", softmax ? "1" : outputs}}}};
  learner["gradient_booster"] = xgboost_booster(std::move(ensemble), subject.inputs);
  Json document = {{"version", {3, 1, 0}}};
  document["learner"] = std::move(learner);
  return document;
}

}  // namespace ledgerwood
