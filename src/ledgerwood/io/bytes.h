// The contents of a file, and the text in them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "ledgerwood/base/context.h"
#include "ledgerwood/io/limits.h"

namespace ledgerwood {

struct Bytes {
  // What these bytes turn into, under their name and their allowance.
  Bytes with(std::string contents) const;

  std::string source;  // for messages
  std::string_view view;
  std::shared_ptr<const void> owner;
  std::shared_ptr<Allowance> allowance = std::make_shared<Allowance>(view.size());
};

// "-" is standard input. gzip and zstd are unpacked.
Bytes read_bytes(const std::filesystem::path& file);
Bytes unpacked(Bytes bytes);

// As UTF-8 without a byte-order mark, from the named encoding or else the one that ICU detects.
Bytes decode_text(Bytes bytes, const std::string& encoding, const Context& context);

}  // namespace ledgerwood
