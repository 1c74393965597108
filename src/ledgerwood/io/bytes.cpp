#include "ledgerwood/io/bytes.h"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "ledgerwood/base/error.h"
#include "ledgerwood/io/arrow_tables.h"

namespace ledgerwood {
namespace {

Bytes stored_bytes(const std::filesystem::path& file) {
  const std::string source = file == "-" ? "standard input" : file.string();
  std::error_code ignored;
  if (file != "-" && !std::filesystem::exists(file, ignored)) {
    throw InputError("{}: no such file. Check its name and folder.", source);
  }
  if (file != "-" && std::filesystem::is_regular_file(file) && std::filesystem::file_size(file) > 0) {
    const auto mapped = arrow::io::MemoryMappedFile::Open(file.string(), arrow::io::FileMode::READ);
    if (!mapped.ok()) throw InputError("{}: it cannot be opened. Check its permissions.", source);
    const std::shared_ptr<arrow::Buffer> buffer = (*mapped)->Read(*(*mapped)->GetSize()).ValueOrDie();
    return {source, std::string_view(*buffer), buffer};
  }
  std::ostringstream contents;
  if (file == "-") {
    contents << std::cin.rdbuf();
  } else {
    contents << std::ifstream(file, std::ios::binary).rdbuf();
  }
  const auto kept = std::make_shared<const std::string>(std::move(contents).str());
  return {source, *kept, kept};
}

template <class Visit>
void each_unpacked_piece(const Bytes& packed, arrow::Compression::type method, Visit visit) {
  const auto codec = arrow::util::Codec::Create(method).ValueOrDie();
  const auto input = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(packed.view));
  const auto stream = arrow::io::CompressedInputStream::Make(codec.get(), input).ValueOrDie();
  for (;;) {
    const auto piece = stream->Read(1 << 20);
    if (!piece.ok()) {
      throw InputError("{}: the compressed file is cut short or damaged ({}). Download or export it again.",
                       packed.source, piece.status().message());
    }
    if ((*piece)->size() == 0) return;
    visit(std::string_view(**piece));
  }
}

// A file that unpacks to far more than tables do is first only measured, so that refusing it takes little memory.
Bytes unpack(const Bytes& packed, arrow::Compression::type method) {
  const std::size_t usual = std::max<std::size_t>(64 << 20, 20 * packed.view.size());
  std::string contents;
  contents.reserve(4 * packed.view.size());
  std::size_t size = 0;
  each_unpacked_piece(packed, method, [&](std::string_view piece) {
    packed.allowance->take(packed.source, piece.size());
    size += piece.size();
    if (size <= usual) contents += piece;
  });
  if (size > usual) {
    contents.clear();
    contents.reserve(size);
    each_unpacked_piece(packed, method, [&](std::string_view piece) { contents += piece; });
  }
  return packed.with(std::move(contents));
}

}  // namespace

Bytes Bytes::with(std::string contents) const {
  const auto kept = std::make_shared<const std::string>(std::move(contents));
  return {source, *kept, kept, allowance};
}

Bytes read_bytes(const std::filesystem::path& file) { return unpacked(stored_bytes(file)); }

arrow::Compression::type compression_of(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return arrow::Compression::GZIP;
  return start.starts_with("\x28\xb5\x2f\xfd") ? arrow::Compression::ZSTD : arrow::Compression::UNCOMPRESSED;
}

Bytes unpacked(Bytes bytes) {
  const arrow::Compression::type method = compression_of(bytes.view);
  return method == arrow::Compression::UNCOMPRESSED ? std::move(bytes) : unpack(bytes, method);
}

}  // namespace ledgerwood
