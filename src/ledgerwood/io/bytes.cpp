#include "ledgerwood/io/bytes.h"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>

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
  return Bytes::owning(source, std::move(contents).str());
}

Bytes unpack(const Bytes& packed, arrow::Compression::type method) {
  const auto codec = arrow::util::Codec::Create(method).ValueOrDie();
  const auto input = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(packed.view));
  const auto stream = arrow::io::CompressedInputStream::Make(codec.get(), input).ValueOrDie();
  std::string contents;
  contents.reserve(4 * packed.view.size());
  for (;;) {
    const auto piece = stream->Read(1 << 20);
    if (!piece.ok()) {
      throw InputError("{}: the compressed file is cut short or damaged ({}). Download or export it again.",
                       packed.source, piece.status().message());
    }
    if ((*piece)->size() == 0) return Bytes::owning(packed.source, std::move(contents));
    contents += std::string_view(**piece);
    check_unpacked_size(packed.source, contents.size(), packed.view.size());
  }
}

}  // namespace

Bytes Bytes::owning(std::string source, std::string contents) {
  const auto owner = std::make_shared<const std::string>(std::move(contents));
  return {std::move(source), *owner, owner};
}

void check_unpacked_size(const std::string& source, std::size_t size, std::size_t packed_size) {
  if (size < (std::size_t{256} << 20) || size / 200 < packed_size) return;
  throw InputError(
      "{}: it unpacks to more than 200 times its size, which no table of accounts does. If it is one, unpack "
      "it first.",
      source);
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
