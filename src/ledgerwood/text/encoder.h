// Texts as vectors of length 1, by a pretrained BERT. A text's vector depends on that text alone, to the last bit.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "ledgerwood/base/options.h"
#include "ledgerwood/model/dataset.h"
#include "ledgerwood/table/column.h"
#include "ledgerwood/text/wordpiece.h"

namespace ledgerwood {

enum class Pooling : std::uint8_t { mean, cls, max };

struct EncoderOptions {
  void declare(OptionSet& options);
  bool operator==(const EncoderOptions&) const = default;

  std::string model = "sentence-transformers/distiluse-base-multilingual-cased-v2";
  Pooling pooling = Pooling::mean;
  int most_tokens = 256;
};

// It opens its model when first used, and remembers each text that it has embedded. Several threads may share it.
class TextEncoder {
 public:
  // `trained_with` is what save() gave. The model that opens must then be that one, wherever it now lies.
  explicit TextEncoder(EncoderOptions options, Json trained_with = nullptr);
  TextEncoder(const TextEncoder&) = delete;
  TextEncoder& operator=(const TextEncoder&) = delete;
  ~TextEncoder();

  // `model`, if given, replaces the saved name or folder.
  static std::shared_ptr<TextEncoder> load(const Json& saved, const std::string& model = {});
  // Only of one that was loaded, or has been used.
  const Json& save() const { return identity_; }

  // The column's distinct texts in order, each with its embedding. Texts that are cut or mostly unknown get a notice.
  Input read(std::string name, const Column& column, const Context& context);
  std::vector<Tokens> tokenize(std::span<const std::string> texts, const Context& context);

 private:
  struct Opened;

  const Opened& opened(const Context& context);
  std::shared_ptr<const Matrix> embed(std::span<const Tokens> texts, const Context& context);

  EncoderOptions options_;
  Json identity_;
  std::mutex mutex_;
  std::unique_ptr<const Opened> opened_;
  std::map<TokenIds, std::vector<float>> embedded_;
};

}  // namespace ledgerwood
