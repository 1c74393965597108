#include "ledgerwood/text/wordpiece.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "ledgerwood/base/random.h"

namespace ledgerwood {
namespace {

icu::UnicodeSet characters(const char16_t* pattern) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeSet set(pattern, status);
  set.freeze();
  return set;
}

// `tokenizers` takes its categories from Unicode 8 and its decompositions from Unicode 9. Single characters are listed
// where Unicode has since changed its mind.
struct CharacterClasses {
  icu::UnicodeSet dropped = characters(uR"([[[[:Cc:][:Cf:][:Co:]\uFFFD]&[:age=8.0:]]-[\t\n\r]])");
  icu::UnicodeSet accents = characters(uR"([[[:Mn:]&[:age=8.0:]]-[\u1885\u1886\uA9BD\U000111C9]\u1734\U0001171E])");
  icu::UnicodeSet punctuation =
      characters(uR"([[[:P:]&[:age=8.0:]][\u166D\U000111C9\u0021-\u002F\u003A-\u0040\u005B-\u0060\u007B-\u007E]])");
  icu::UnicodeSet decomposed = characters(u"[:age=9.0:]");
  icu::UnicodeSet chinese = characters(
      uR"([\u3400-\u4DBF\u4E00-\u9FFF\uF900-\uFAFF\U00020000-\U0002A6DF\U0002A700-\U0002B81F)"
      uR"(\U0002B920-\U0002CEAF\U0002F800-\U0002FA1F])");
};

const CharacterClasses& character_classes() {
  static const CharacterClasses classes;
  return classes;
}

// Calls visit(character, its bytes) until it returns false.
template <class Visit>
void each_character(std::string_view text, Visit visit) {
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t begin = end;
    UChar32 character = 0;
    U8_NEXT_OR_FFFD(text.data(), end, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
    if (!visit(character, text.substr(begin, end - begin))) return;
  }
}

bool flag_or(const nlohmann::json& settings, const char* key, bool usual) {
  return settings.contains(key) && settings[key].is_boolean() ? settings[key].get<bool>() : usual;
}

}  // namespace

WordPiece::WordPiece(ModelFiles& files) {
  const std::filesystem::path file = files.require({"tokenizer.json", "vocab.txt"});
  file.extension() == ".json" ? read_definition(file, files) : read_vocabulary(file, files);
  for (const auto& [token, id] : {std::pair{"[UNK]", &unknown_}, {"[CLS]", &first_}, {"[SEP]", &last_}}) {
    if (!vocabulary_.contains(token)) files.refuse(std::string("its vocabulary lacks ") + token);
    *id = vocabulary_[token];
  }
  for (AddedToken& token : added_) token.text = token.normalised ? normalised(token.text) : token.text;
  std::erase_if(added_, [](const AddedToken& token) { return token.text.empty(); });
  std::ranges::stable_sort(added_, std::greater(), [](const AddedToken& token) { return token.text.size(); });
}

void WordPiece::read_definition(const std::filesystem::path& file, const ModelFiles& files) {
  // Not our Json, which keeps keys in order and so takes quadratic time over a vocabulary.
  const nlohmann::json definition = nlohmann::json::parse(std::ifstream(file));
  const nlohmann::json& model = definition.at("model");
  const nlohmann::json& normaliser = definition.at("normalizer");
  const auto is = [](const nlohmann::json& part, const char* type) {
    return part.is_object() && part.value("type", type) == type;
  };
  if (!is(model, "WordPiece") || !is(normaliser, "BertNormalizer") ||
      !is(definition.at("pre_tokenizer"), "BertPreTokenizer"))
    files.refuse("its tokenizer is not BERT's WordPiece");
  model.at("vocab").get_to(vocabulary_);
  prefix_ = model.at("continuing_subword_prefix");
  longest_word_ = model.at("max_input_chars_per_word");
  cleans_ = normaliser.at("clean_text");
  parts_chinese_ = normaliser.at("handle_chinese_chars");
  lowers_ = normaliser.at("lowercase");
  strips_accents_ = flag_or(normaliser, "strip_accents", lowers_);
  for (const nlohmann::json& token : definition.at("added_tokens"))
    added_.push_back({token.at("content"), token.at("id"), token.at("normalized")});
}

void WordPiece::read_vocabulary(const std::filesystem::path& file, ModelFiles& files) {
  std::ifstream lines(file);
  std::int32_t id = 0;
  for (std::string token; std::getline(lines, token); ++id) {
    if (token.ends_with('\r')) token.pop_back();
    vocabulary_[token] = id;
  }
  for (const char* token : {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}) {
    if (vocabulary_.contains(token)) added_.push_back({token, vocabulary_[token]});
  }
  const std::optional<std::filesystem::path> settings_file = files.find({"tokenizer_config.json"});
  const nlohmann::json settings = settings_file ? nlohmann::json::parse(std::ifstream(*settings_file)) : nullptr;
  if (settings.contains("tokenizer_class") && !settings["tokenizer_class"].dump().contains("BertTokenizer"))
    files.refuse("its tokenizer is not BERT's WordPiece");
  parts_chinese_ = flag_or(settings, "tokenize_chinese_chars", true);
  lowers_ = flag_or(settings, "do_lower_case", true);
  strips_accents_ = flag_or(settings, "strip_accents", lowers_);
}

std::uint64_t WordPiece::digest() const {
  std::uint64_t sum = 0;
  for (const auto& [token, id] : vocabulary_) sum += Random(name_stream(token) + id).bits();
  return sum;
}

std::string WordPiece::normalised(std::string_view text) const {
  const CharacterClasses& classes = character_classes();
  icu::UnicodeString clean;
  each_character(text, [&](UChar32 character, std::string_view) {
    if (parts_chinese_ && classes.chinese.contains(character)) {
      clean.append(u' ').append(character).append(u' ');
    } else if (!cleans_ || !classes.dropped.contains(character)) {
      clean.append(cleans_ && u_isUWhiteSpace(character) ? ' ' : character);
    }
    return true;
  });
  if (strips_accents_) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::FilteredNormalizer2 nfd(*icu::Normalizer2::getNFDInstance(status), classes.decomposed);
    nfd.normalize(icu::UnicodeString(clean), clean, status);
  }
  icu::UnicodeString plain;
  for (std::int32_t i = 0; i < clean.length(); i = clean.moveIndex32(i, 1)) {
    const UChar32 character = clean.char32At(i);
    if (strips_accents_ && classes.accents.contains(character)) continue;
    // A letter at a time, so a final sigma is not special. Only the dotted I lowers to two characters.
    plain.append(lowers_ ? u_tolower(character) : character);
    if (lowers_ && character == UChar32{U'İ'}) plain.append(u'\u0307');
  }
  std::string result;
  return plain.toUTF8String(result);
}

Tokens WordPiece::tokenize(std::string_view text, std::size_t most) const {
  Tokens tokens{{first_}};
  add_text(text, false, most, tokens.ids);
  tokens.cut = tokens.ids.size() >= most;
  tokens.ids.resize(std::min(tokens.ids.size(), most - 1));
  tokens.unknown = std::ranges::count(tokens.ids, unknown_);
  tokens.ids.push_back(last_);
  return tokens;
}

void WordPiece::add_text(std::string_view text, bool is_normalised, std::size_t enough, TokenIds& ids) const {
  while (!text.empty() && ids.size() < enough) {
    std::size_t place = text.size();
    const AddedToken* next = nullptr;
    for (const AddedToken& token : added_) {
      if (token.normalised != is_normalised) continue;
      if (const std::size_t found = text.find(token.text); found < place)
        std::tie(place, next) = std::pair(found, &token);
    }
    const std::string_view before = text.substr(0, place);
    is_normalised ? add_words(before, enough, ids) : add_text(normalised(before), true, enough, ids);
    if (next == nullptr) return;
    ids.push_back(next->id);
    text.remove_prefix(place + next->text.size());
  }
}

void WordPiece::add_words(std::string_view text, std::size_t enough, TokenIds& ids) const {
  const icu::UnicodeSet& punctuation = character_classes().punctuation;
  const char* word = text.begin();
  each_character(text, [&](UChar32 character, std::string_view bytes) {
    const bool space = u_isUWhiteSpace(character);
    if (!space && !punctuation.contains(character)) return true;
    add_word({word, bytes.begin()}, ids);
    if (!space) add_word(bytes, ids);
    word = bytes.end();
    return ids.size() < enough;
  });
  add_word({word, text.end()}, ids);
}

// The longest piece that fits, again and again. If none does, the whole word is unknown.
void WordPiece::add_word(std::string_view word, TokenIds& ids) const {
  const std::size_t start = ids.size();
  bool known =
      std::cmp_less_equal(std::ranges::count_if(word, [](char byte) { return !U8_IS_TRAIL(byte); }), longest_word_);
  while (known && !word.empty()) {
    const std::size_t prefix = ids.size() > start ? prefix_.size() : 0;
    std::string piece = prefix_.substr(0, prefix).append(word);
    while (piece.size() > prefix && !vocabulary_.contains(piece)) piece.pop_back();
    known = piece.size() > prefix;
    if (known) ids.push_back(vocabulary_.at(piece));
    word.remove_prefix(piece.size() - prefix);
  }
  if (known) return;
  ids.resize(start);
  ids.push_back(unknown_);
}

}  // namespace ledgerwood
