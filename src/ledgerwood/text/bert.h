// A BERT on ONNX Runtime: a model's own ONNX export, or a graph of ours over its safetensors weights.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ledgerwood/text/wordpiece.h"

namespace ledgerwood {

class Bert {
 public:
  // `config` is the model's config.json.
  Bert(const std::filesystem::path& config, ModelFiles& files);
  Bert(const Bert&) = delete;
  Bert& operator=(const Bert&) = delete;
  ~Bert();

  std::size_t width() const { return width_; }
  std::size_t most_tokens() const { return most_tokens_; }
  // The last layer's values for each token of each text in turn. The texts are of one length, so that none is padded.
  // It runs on the calling thread alone, and several may call at once.
  std::vector<float> states(std::span<const TokenIds* const> texts) const;

 private:
  struct Runtime;

  std::size_t width_;
  std::size_t most_tokens_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace ledgerwood
