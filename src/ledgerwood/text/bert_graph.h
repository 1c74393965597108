// BERT's and DistilBERT's layers as an ONNX graph over a safetensors file, for the many models that have no ONNX
// export.
#pragma once

#include <core/session/onnxruntime_cxx_api.h>

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>

namespace ledgerwood {

struct BertGraph {
  // Whether it can build the model that this config.json describes.
  static bool fits(const nlohmann::json& config);
  // Throws a runtime_error that says what is wrong with the weights.
  static BertGraph over(const std::filesystem::path& weights, const nlohmann::json& config);

  std::shared_ptr<void> mapping;  // of the file, which must outlive the session
  Ort::Model model{nullptr};
};

}  // namespace ledgerwood
