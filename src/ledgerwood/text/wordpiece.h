// BERT's tokenizer (Devlin et al., 2019), giving the ids that Hugging Face's `tokenizers` gives.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ledgerwood/text/model_files.h"

namespace ledgerwood {

using TokenIds = std::vector<std::int32_t>;

struct Tokens {
  TokenIds ids;  // from [CLS] to [SEP]
  std::size_t unknown = 0;
  bool cut = false;
};

class WordPiece {
 public:
  // From tokenizer.json, or else vocab.txt and tokenizer_config.json.
  explicit WordPiece(ModelFiles& files);

  // `most` counts [CLS] and [SEP].
  Tokens tokenize(std::string_view text, std::size_t most) const;
  // Differs between vocabularies.
  std::uint64_t digest() const;

 private:
  // Matched whole, wherever it stands.
  struct AddedToken {
    std::string text;
    std::int32_t id;
    bool normalised = false;  // matched after normalising, and not before
  };

  void read_definition(const std::filesystem::path& file, const ModelFiles& files);
  void read_vocabulary(const std::filesystem::path& file, ModelFiles& files);
  std::string normalised(std::string_view text) const;
  void add_text(std::string_view text, bool is_normalised, std::size_t enough, TokenIds& ids) const;
  void add_words(std::string_view text, std::size_t enough, TokenIds& ids) const;
  void add_word(std::string_view word, TokenIds& ids) const;

  std::unordered_map<std::string, std::int32_t> vocabulary_;
  std::vector<AddedToken> added_;
  std::string prefix_ = "##";
  std::size_t longest_word_ = 100;  // in characters; a longer one is unknown
  bool cleans_ = true;
  bool parts_chinese_ = true;
  bool lowers_ = true;
  bool strips_accents_ = true;
  std::int32_t unknown_ = 0;
  std::int32_t first_ = 0;
  std::int32_t last_ = 0;
};

}  // namespace ledgerwood
