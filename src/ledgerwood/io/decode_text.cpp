#include <arrow/util/utf8.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>

#include "ledgerwood/base/error.h"
#include "ledgerwood/io/bytes.h"

namespace ledgerwood {
namespace {

constexpr int kLeastConfidence = 70;

// ICU tells single-byte encodings apart by their words, which a table has too few of, so those must be named.
std::string detected_encoding(const Bytes& bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const std::string_view sample = bytes.view.substr(0, 1 << 20);
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
  if (const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status)) {
    const char* name = ucsdet_getName(match, &status);
    const icu::LocalUConverterPointer converter(ucnv_open(name, &status));
    if (U_SUCCESS(status) && ucnv_getMaxCharSize(converter.getAlias()) > 1 &&
        ucsdet_getConfidence(match, &status) >= kLeastConfidence)
      return name;
  }
  throw InputError(
      "{}: it is not UTF-8 text. Name its encoding, as in --encoding windows-1252 (Western European) or "
      "--encoding gbk (Chinese), or save it as CSV UTF-8.",
      bytes.source);
}

Bytes convert(const Bytes& bytes, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  if (U_FAILURE(status))
    throw InputError("--encoding '{}' is not known. Try utf-8, utf-16, gbk or windows-1252.", encoding);
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::string text;
  std::array<UChar, 4096> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  const char* next = bytes.view.data();
  std::array<char, 16384> piece{};
  do {
    status = U_ZERO_ERROR;
    char* written = piece.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &written, piece.end(), &next, bytes.view.end(), pivot.data(),
                   &pivot_read, &pivot_written, pivot.end(), false, true, &status);
    text.append(piece.data(), written);
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  if (U_FAILURE(status) || text.contains('\0')) {
    throw InputError(
        "{}, line {}: this is not {} text. Name the right encoding with --encoding, or save the file as "
        "CSV UTF-8.",
        bytes.source, std::ranges::count(text.substr(0, text.find('\0')), '\n') + 1, encoding);
  }
  return bytes.with(std::move(text));
}

}  // namespace

Bytes decode_text(Bytes bytes, const std::string& encoding, const Context& context) {
  if (bytes.view.empty()) return bytes;
  arrow::util::InitializeUTF8();
  if (!encoding.empty()) {
    bytes = convert(bytes, encoding);
  } else if (!arrow::util::ValidateUTF8(bytes.view) || bytes.view.substr(0, 1024).contains('\0')) {
    const std::string detected = detected_encoding(bytes);
    bytes = convert(bytes, detected);
    context.notice(fmt::format("{}: read as {} text. If names look wrong, set --encoding.", bytes.source, detected));
  }
  if (bytes.view.starts_with("\ufeff")) bytes.view.remove_prefix(3);
  return bytes;
}

}  // namespace ledgerwood
