#include "ledgerwood/tree/tree.h"

#include "ledgerwood/base/saved.h"

namespace ledgerwood {
namespace {

// The scorer sets memory aside for each, before it meets any row.
constexpr int kMostSavedInputs = 1 << 20;

// Calls visit(name, member) for each field of a node, which is saved as one array a field.
template <class Visit>
void for_each_field(Visit visit) {
  visit("input", &Node::input);
  visit("left", &Node::left);
  visit("threshold", &Node::threshold);
  visit("category_set", &Node::category_set);
  visit("missing_left", &Node::missing_left);
  visit("cover", &Node::cover);
  visit("gain", &Node::gain);
}

void check_tree(const Tree& tree, const Ensemble& ensemble) {
  const auto count = std::ssize(tree.nodes);
  check_saved(count > 0 && tree.width > 0 && std::ssize(tree.values) == count * tree.width, "a tree's values");
  check_saved(tree.output >= 0 && tree.output <= ensemble.outputs() - tree.width, "a tree's output");
  check_saved(std::ranges::all_of(tree.values, [](double value) { return std::isfinite(value); }), "a leaf's value");
  check_saved(std::ranges::all_of(tree.category_sets, std::ranges::is_sorted), "a set of categories");
  std::vector<int> depth(count, -1);
  depth[0] = 0;
  for (int at = 0; at < count; ++at) {
    const Node& node = tree.nodes[at];
    check_saved(depth[at] >= 0 && depth[at] <= kMaxDepth && node.cover > 0, "a tree's shape");
    if (node.is_leaf()) continue;
    check_saved(node.input < ensemble.inputs && std::isfinite(node.threshold) &&
                    node.category_set < std::ssize(tree.category_sets),
                "a split");
    check_saved(node.left > at && node.left < count - 1 && depth[node.left] < 0 && depth[node.left + 1] < 0,
                "a tree's shape");
    depth[node.left] = depth[node.left + 1] = depth[at] + 1;
  }
}

}  // namespace

std::vector<double> Ensemble::gains() const {
  std::vector<double> total(inputs);
  for (const Tree& tree : trees) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) total[node.input] += node.gain;
    }
  }
  return total;
}

Json Ensemble::save() const {
  Json saved_trees = Json::array();
  for (const Tree& tree : trees) {
    Json saved = {{"output", tree.output}, {"width", tree.width}, {"values", tree.values}};
    saved["category_sets"] = tree.category_sets;
    for_each_field([&](const char* name, auto member) {
      Json::array_t field;
      field.reserve(tree.nodes.size());
      for (const Node& node : tree.nodes) field.emplace_back(node.*member);
      saved[name] = std::move(field);
    });
    saved_trees.push_back(std::move(saved));
  }
  Json saved = {{"inputs", inputs}, {"base", base}};
  saved["trees"] = std::move(saved_trees);
  return saved;
}

Ensemble Ensemble::load(const Json& saved) {
  Ensemble ensemble{.inputs = saved.at("inputs"), .base = saved.at("base")};
  check_saved(ensemble.inputs >= 0 && ensemble.inputs <= kMostSavedInputs && !ensemble.base.empty(),
              "the trees' header");
  for (const Json& entry : saved.at("trees")) {
    Tree tree{.nodes = std::vector<Node>(entry.at("input").size()),
              .values = entry.at("values"),
              .category_sets = entry.at("category_sets"),
              .output = entry.at("output"),
              .width = entry.at("width")};
    for_each_field([&](const char* name, auto member) {
      const Json& field = entry.at(name);
      for (std::size_t at = 0; at < tree.nodes.size(); ++at) field.at(at).get_to(tree.nodes[at].*member);
    });
    check_tree(tree, ensemble);
    ensemble.trees.push_back(std::move(tree));
  }
  return ensemble;
}

}  // namespace ledgerwood
