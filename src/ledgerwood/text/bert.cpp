#include "ledgerwood/text/bert.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>

#include "ledgerwood/text/bert_graph.h"

namespace ledgerwood {

struct Bert::Runtime {
  Ort::Env environment{ORT_LOGGING_LEVEL_FATAL};
  BertGraph graph;
  Ort::Session session{nullptr};
  std::vector<std::string> inputs;
  std::string output;
};

Bert::Bert(const std::filesystem::path& config, ModelFiles& files) : runtime_(std::make_unique<Runtime>()) {
  const nlohmann::json settings = nlohmann::json::parse(std::ifstream(config));
  width_ = settings.at(settings.contains("dim") ? "dim" : "hidden_size");
  most_tokens_ = std::max(3, settings.value("max_position_embeddings", 512));
  std::vector<std::string> names{"onnx/model.onnx", "model.onnx"};
  if (BertGraph::fits(settings)) names.insert(names.begin(), "model.safetensors");
  const std::filesystem::path weights = files.require(names);

  Runtime& runtime = *runtime_;
  runtime.environment.DisableTelemetryEvents();
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).DisableMemPattern();
  if (weights.extension() == ".onnx") {
    runtime.session = Ort::Session(runtime.environment, weights.c_str(), options);
  } else {
    runtime.graph = BertGraph::over(weights, settings);
    runtime.session = Ort::Session(runtime.environment, runtime.graph.model, options);
  }
  runtime.inputs = runtime.session.GetInputNames();
  runtime.output = runtime.session.GetOutputNames().at(0);
}

Bert::~Bert() = default;

std::vector<float> Bert::states(std::span<const TokenIds* const> texts) const {
  const std::size_t length = texts.front()->size();
  const std::array shape{std::ssize(texts), std::ssize(*texts.front())};
  std::vector<const char*> names;
  std::vector<Ort::Value> values;
  for (const std::string& name : runtime_->inputs) {
    names.push_back(name.c_str());
    values.push_back(Ort::Value::CreateTensor<std::int64_t>(Ort::AllocatorWithDefaultOptions(), shape.data(), 2));
    auto* cell = values.back().GetTensorMutableData<std::int64_t>();
    for (const TokenIds* ids : texts) {
      if (name == "input_ids") {
        std::ranges::copy(*ids, cell);
      } else if (name == "position_ids") {
        std::iota(cell, cell + length, 0);
      } else {
        std::fill_n(cell, length, name == "attention_mask" ? 1 : 0);
      }
      cell += length;
    }
  }
  const char* output = runtime_->output.c_str();
  const std::vector<Ort::Value> results =
      runtime_->session.Run(Ort::RunOptions(), names.data(), values.data(), values.size(), &output, 1);
  const Ort::TensorTypeAndShapeInfo result = results[0].GetTensorTypeAndShapeInfo();
  if (result.GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT ||
      result.GetElementCount() != texts.size() * length * width_)
    throw std::runtime_error(
        "its first output is not a vector for each token, as an export for feature extraction gives");
  const auto* first = results[0].GetTensorData<float>();
  return {first, first + result.GetElementCount()};
}

}  // namespace ledgerwood
