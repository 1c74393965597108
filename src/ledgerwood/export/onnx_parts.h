// Steps of preparation, and trees, as parts of an ONNX graph. Each repeats the arithmetic of the original in the same
// precision, since a last bit can send a row down another branch.
#pragma once

#include "ledgerwood/export/onnx_graph.h"
#include "ledgerwood/export/saved_parts.h"
#include "ledgerwood/model/model.h"
#include "ledgerwood/tree/tree.h"

namespace ledgerwood {

// Inputs inside the graph: one matrix of floats, in which a category is its code.
struct OnnxColumns {
  std::string matrix;
  std::vector<std::size_t> categories;  // how many each column has; 0 for a number
};

struct OnnxScores {
  std::string matrix;  // doubles, with a column for each output
  ScoreUnit unit;
  int outputs = 1;
};

// One field of each entry.
template <class T>
std::vector<T> field_of(const Json& entries, const char* name) {
  std::vector<T> values;
  for (const Json& entry : entries) values.push_back(entry.at(name));
  return values;
}

std::string infinite_as_missing(OnnxGraph& graph, const std::string& values);
// Unlike Clip, Min and Max, this is sure to let a gap through.
std::string held_within(OnnxGraph& graph, const std::string& values, const std::string& low, const std::string& high);
// As finite_float gives them.
std::string onnx_finite_floats(OnnxGraph& graph, const std::string& doubles);

// The same places. Throws DamagedModel if one is no column.
Wholes places_in(Wholes places, const OnnxColumns& columns);

// Declares an input of the graph for each of the model's.
OnnxColumns onnx_inputs(OnnxGraph& graph, const std::vector<InputSpec>& inputs);
OnnxColumns onnx_step(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved);

// The row of a table for each row's category in one column. The table's first row is for gaps.
std::string onnx_look_up(OnnxGraph& graph, const OnnxColumns& columns, std::int64_t column, const ProtoMessage& table);
// Raw scores as doubles, with a column for each output.
std::string onnx_trees(OnnxGraph& graph, const OnnxColumns& columns, const Ensemble& ensemble);

OnnxScores onnx_scores(OnnxGraph& graph, const OnnxColumns& columns, const Json& saved);
// The name and value of each horizon's `prediction`, `lower` and `upper`.
Pairs onnx_forecasts(OnnxGraph& graph, const OnnxColumns& columns, const ExportSubject& subject);

// The bytes of an .onnx file, whose outputs are those of a forecast, or else `prediction` and `raw_score`.
std::string onnx_model(const ExportSubject& subject);

}  // namespace ledgerwood
