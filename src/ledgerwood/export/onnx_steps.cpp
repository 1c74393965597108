#include <array>
#include <limits>
#include <ranges>

#include "ledgerwood/base/saved.h"
#include "ledgerwood/export/onnx_parts.h"

namespace ledgerwood {
namespace {

Json one_a_column(Json entries, const OnnxColumns& columns) {
  check_saved(entries.size() == columns.categories.size(), "a step's inputs");
  return entries;
}

OnnxColumns remark_step(OnnxGraph& /*graph*/, const OnnxColumns& columns, const Json& /*saved*/) { return columns; }

OnnxColumns selection_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  const Wholes kept = places_in(saved.at("kept").get<Wholes>(), columns);
  OnnxColumns selected{graph.columns(columns.matrix, kept)};
  for (const std::int64_t place : kept) selected.categories.push_back(columns.categories[place]);
  return selected;
}

OnnxColumns seen_inputs_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  OnnxColumns seen;
  std::vector<std::string> parts;
  for (const Json& kept : saved.at("kept")) {
    const Wholes place = places_in({kept.at("place").get<std::int64_t>()}, columns);
    const Rows categories = kept.at("categories");
    std::vector<float> codes(columns.categories[place[0]] + 1, NAN);
    for (std::size_t i = 0; i < categories.size(); ++i) {
      check_saved(categories[i] < codes.size() - 1, "its categories");
      codes[categories[i] + 1] = static_cast<float>(i);
    }
    parts.push_back(categories.empty() ? graph.columns(columns.matrix, place)
                                       : onnx_look_up(graph, columns, place[0],
                                                      onnx_tensor(OnnxType::single, codes, {std::ssize(codes), 1})));
    seen.categories.push_back(categories.empty() ? codes.size() - 1 : categories.size());
  }
  seen.matrix = graph.side_by_side(parts);
  return seen;
}

OnnxColumns found_ratios_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  constexpr std::array kOperations = {"Sub", "Div", "Add", "Mul"};
  const Json& ratios = saved.at("ratios");
  if (ratios.empty()) return columns;
  const std::string left = graph.columns(columns.matrix, places_in(field_of<std::int64_t>(ratios, "left"), columns));
  const std::string right = graph.columns(columns.matrix, places_in(field_of<std::int64_t>(ratios, "right"), columns));
  std::string found = graph.node(kOperations[0], {left, right});
  for (int operation = 1; operation < std::ssize(kOperations); ++operation) {
    std::vector<char> chosen;
    for (const Json& ratio : ratios) chosen.push_back(ratio.at("operation") == operation);
    found = graph.node("Where", {graph.flags(chosen), graph.node(kOperations[operation], {left, right}), found});
  }
  OnnxColumns extended{graph.side_by_side({columns.matrix, infinite_as_missing(graph, found)}), columns.categories};
  extended.categories.resize(columns.categories.size() + ratios.size());
  return extended;
}

OnnxColumns clip_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  const Json limits = one_a_column(saved.at("limits"), columns);
  return {held_within(graph, columns.matrix, graph.singles(field_of<float>(limits, "low")),
                      graph.singles(field_of<float>(limits, "high"))),
          columns.categories};
}

OnnxColumns scale_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  const Json adjustments = one_a_column(saved.at("adjustments"), columns);
  std::vector<double> factors = field_of<double>(adjustments, "unit");
  for (double& factor : factors) factor = 1 / factor;
  std::string values = graph.cast(columns.matrix, OnnxType::real);
  values = graph.node("Sub", {values, graph.reals(field_of<double>(adjustments, "origin"))});
  values = graph.node("Mul", {values, graph.reals(factors)});
  values = onnx_finite_floats(graph, values);
  const std::string fills = graph.singles(field_of<float>(adjustments, "fill"));
  return {graph.node("Where", {graph.node("IsNaN", {columns.matrix}), fills, values}), columns.categories};
}

// A binary search of the cuts.
Tree staircase(int input, const std::vector<float>& cuts, const std::vector<float>& scores) {
  check_saved(scores.size() == cuts.size() + 1, "an input's ranks");
  Tree tree{.output = input};
  std::vector<std::pair<std::size_t, std::size_t>> ranges{{0, cuts.size()}};
  for (std::size_t at = 0; at < ranges.size(); ++at) {
    const auto [first, last] = ranges[at];
    const std::size_t middle = (first + last) / 2;
    tree.values.push_back(scores[first]);
    Node& node = tree.nodes.emplace_back();
    if (first == last) continue;
    node = {.input = input, .left = static_cast<int>(ranges.size()), .threshold = cuts[middle]};
    ranges.emplace_back(first, middle);
    ranges.emplace_back(middle + 1, last);
  }
  return tree;
}

OnnxColumns rank_scale_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  const Json steps = one_a_column(saved.at("steps"), columns);
  Ensemble stairs{static_cast<int>(steps.size()), std::vector<double>(steps.size())};
  std::vector<char> is_category;
  for (int i = 0; i < stairs.inputs; ++i) {
    is_category.push_back(columns.categories[i] > 0);
    if (!is_category.back()) stairs.trees.push_back(staircase(i, steps[i].at("cuts"), steps[i].at("scores")));
  }
  const std::string unchanged = graph.node("Or", {graph.node("IsNaN", {columns.matrix}), graph.flags(is_category)});
  const std::string ranked = graph.cast(onnx_trees(graph, columns, stairs), OnnxType::single);
  return {graph.node("Where", {unchanged, columns.matrix, ranked}), columns.categories};
}

OnnxColumns target_statistics_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  std::vector<std::string> parts;
  std::size_t next = 0;
  for (std::int64_t i = 0; i < std::ssize(columns.categories); ++i) {
    if (columns.categories[i] == 0) parts.push_back(graph.columns(columns.matrix, {i}));
    for (int k = 0; columns.categories[i] > 0 && k < saved.at("outputs"); ++k) {
      const std::vector<float> table = saved.at("tables").at(next++);
      parts.push_back(onnx_look_up(graph, columns, i, onnx_tensor(OnnxType::single, table, {std::ssize(table), 1})));
    }
  }
  return {graph.side_by_side(parts), std::vector<std::size_t>(parts.size())};
}

}  // namespace

std::string infinite_as_missing(OnnxGraph& graph, const std::string& values) {
  return graph.node("Where", {graph.node("IsInf", {values}), graph.singles({NAN}), values});
}

std::string held_within(OnnxGraph& graph, const std::string& values, const std::string& low, const std::string& high) {
  const std::string raised = graph.node("Where", {graph.node("Less", {values, low}), low, values});
  return graph.node("Where", {graph.node("Greater", {raised, high}), high, raised});
}

std::string onnx_finite_floats(OnnxGraph& graph, const std::string& doubles) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return graph.cast(held_within(graph, doubles, graph.reals({-kLargest}), graph.reals({kLargest})), OnnxType::single);
}

Wholes places_in(Wholes places, const OnnxColumns& columns) {
  const auto exists = [&](std::int64_t place) { return place >= 0 && place < std::ssize(columns.categories); };
  check_saved(std::ranges::all_of(places, exists), "the inputs that a part uses");
  return places;
}

OnnxColumns onnx_inputs(OnnxGraph& graph, const std::vector<InputSpec>& inputs) {
  OnnxColumns columns;
  std::vector<std::string> parts;
  for (const InputSpec& spec : inputs) {
    const std::vector<float> codes(std::from_range, all_rows(spec.categories.size()));
    graph.input(spec.name, codes.empty() ? OnnxType::single : OnnxType::text);
    parts.push_back(
        codes.empty()
            ? spec.name
            : graph.node("LabelEncoder", {spec.name},
                         {{"keys_strings", spec.categories}, {"values_floats", codes}, {"default_float", NAN}}));
    columns.categories.push_back(codes.size());
  }
  columns.matrix = infinite_as_missing(graph, graph.side_by_side(parts));
  return columns;
}

OnnxColumns onnx_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  static const std::map<std::string, OnnxColumns (*)(OnnxGraph&, const OnnxColumns&, const Json&)> steps = {
      {"clip", clip_step},
      {"found_ratios", found_ratios_step},
      {"rank_scale", rank_scale_step},
      {"remark", remark_step},
      {"scale", scale_step},
      {"seen_inputs", seen_inputs_step},
      {"selection", selection_step},
      {"target_statistics", target_statistics_step}};
  return handler_for(steps, saved)(graph, columns, saved);
}

}  // namespace ledgerwood
