#include <algorithm>

#include "ledgerwood/export/onnx_parts.h"
#include "ledgerwood/learn/linear_model.h"
#include "ledgerwood/model/blend.h"

namespace ledgerwood {
namespace {

OnnxScores trees_scores(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  const Ensemble ensemble = Ensemble::load(saved.at("ensemble"));
  return {onnx_trees(graph, columns, ensemble), load_unit(saved), ensemble.outputs()};
}

OnnxScores pipeline_scores(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  OnnxColumns prepared = columns;
  for (const Json& step : saved.at("transforms")) prepared = onnx_step(graph, prepared, step);
  return onnx_scores(graph, prepared, saved.at("model"));
}

// Term::of, for every term.
std::string term_values(OnnxGraph& graph, const OnnxColumns& columns, const Json& terms) {
  const std::vector<float> levels = field_of<float>(terms, "level");
  const auto at_level = [&](int wanted) {
    std::vector<char> chosen(levels.size());
    std::ranges::transform(levels, chosen.begin(), [&](float level) { return level == static_cast<float>(wanted); });
    return graph.flags(chosen);
  };
  const std::string values = graph.columns(columns.matrix, places_in(field_of<std::int64_t>(terms, "input"), columns));
  const std::string gaps = graph.node("IsNaN", {values});
  const std::string centres = graph.reals(field_of<double>(terms, "centre"));
  const std::string numbers = graph.node("Where", {gaps, centres, graph.cast(values, OnnxType::real)});
  const std::string matches = graph.node(
      "Or", {graph.node("And", {gaps, at_level(Term::kGap)}), graph.node("Equal", {values, graph.singles(levels)})});
  const std::string plain =
      graph.node("Where", {at_level(Term::kNumber), numbers, graph.cast(matches, OnnxType::real)});
  return graph.node("Sub", {plain, centres});
}

OnnxScores linear_scores(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  const Json& terms = saved.at("terms");
  const std::vector<LinearScore> scores = saved.at("scores");
  const std::vector<double> bases = field_of<double>(saved.at("scores"), "base");
  OnnxScores result{.unit = load_unit(saved), .outputs = static_cast<int>(scores.size())};
  if (terms.empty()) {
    result.matrix = onnx_trees(graph, columns, {static_cast<int>(columns.categories.size()), bases});
    return result;
  }
  std::vector<double> coefficients;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (const LinearScore& score : scores) coefficients.push_back(score.coefficients[i]);
  }
  const std::string weights =
      graph.constant(onnx_tensor(OnnxType::real, coefficients, {std::ssize(terms), result.outputs}));
  result.matrix =
      graph.node("Add", {graph.node("MatMul", {term_values(graph, columns, terms), weights}), graph.reals(bases)});
  return result;
}

std::string smoothed_logarithm(OnnxGraph& graph, const std::string& shares) {
  return graph.node("Log", {graph.node("Add", {shares, graph.reals({kVoteSmoothing})})});
}

// As blend_scores gives them: a probability becomes log-odds.
OnnxScores member_scores(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  OnnxScores scores = onnx_scores(graph, columns, saved);
  if (scores.unit != ScoreUnit::probability) return scores;
  const std::string against = graph.node("Sub", {graph.reals({1}), scores.matrix});
  const std::string odds =
      graph.node("Sub", {smoothed_logarithm(graph, scores.matrix), smoothed_logarithm(graph, against)});
  return {odds, ScoreUnit::log_odds, scores.outputs};
}

OnnxScores blend_scores_of(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  OnnxScores sum{graph.reals({saved.at("intercept").get<double>()})};
  for (const Json& member : saved.at("members")) {
    refuse_other_fields(member, "name|weight|model");
    const OnnxScores scores = member_scores(graph, columns, member.at("model"));
    const std::string weight = graph.reals({member.at("weight").get<double>()});
    sum = {graph.node("Add", {sum.matrix, graph.node("Mul", {scores.matrix, weight})}), scores.unit};
  }
  return sum;
}

OnnxScores shifted_odds_scores(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  auto [scores, unit, outputs] = onnx_scores(graph, columns, saved.at("model"));
  if (unit == ScoreUnit::probability) scores = smoothed_logarithm(graph, scores);
  return {graph.node("Add", {scores, graph.reals(saved.at("shifts"))}), ScoreUnit::log_odds, outputs};
}

OnnxScores stack_scores(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  OnnxColumns stacked;
  std::vector<std::string> parts;
  for (const Json& member : saved.at("members")) {
    const OnnxScores scores = member_scores(graph, columns, member);
    parts.push_back(onnx_finite_floats(graph, scores.matrix));
    stacked.categories.resize(stacked.categories.size() + scores.outputs);
  }
  stacked.matrix = graph.side_by_side(parts);
  return onnx_scores(graph, stacked, saved.at("final"));
}

std::string onnx_predictions(OnnxGraph& graph, const OnnxScores& scores) {
  if (scores.unit == ScoreUnit::target) return scores.matrix;
  if (scores.unit == ScoreUnit::probability)
    return graph.node("Min", {graph.node("Max", {scores.matrix, graph.reals({0})}), graph.reals({1})});
  return graph.node(scores.outputs == 1 ? "Sigmoid" : "Softmax", {scores.matrix});
}

}  // namespace

OnnxScores onnx_scores(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved) {
  static const std::map<std::string, OnnxScores (*)(OnnxGraph&, const OnnxColumns&, const Json&)> models = {
      {"blend", blend_scores_of},    {"linear", linear_scores},
      {"pipeline", pipeline_scores}, {"shifted_odds", shifted_odds_scores},
      {"stack", stack_scores},       {"trees", trees_scores}};
  return handler_for(models, saved)(graph, columns, saved);
}

std::string onnx_model(const ExportSubject& subject) {
  OnnxGraph graph;
  const OnnxColumns columns = onnx_inputs(graph, subject.inputs);
  Pairs outputs;
  int width = 1;
  if (checked_kind(subject.model) == "forecaster") {
    outputs = onnx_forecasts(graph, columns, subject);
  } else {
    const OnnxScores scores = onnx_scores(graph, columns, subject.model);
    outputs = {{"prediction", onnx_predictions(graph, scores)}, {"raw_score", scores.matrix}};
    width = scores.outputs;
  }
  for (auto& [name, value] : outputs) {
    while (std::ranges::contains(subject.inputs, name, &InputSpec::name)) name += '_';
    graph.output(name, value, width);
  }
  return graph.model({{"classes", Json(subject.classes).dump()}});
}

}  // namespace ledgerwood
