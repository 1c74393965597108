#include "ledgerwood/report/pack.h"

#include <arrow/util/base64.h>
#include <zlib.h>

#include <new>

namespace ledgerwood {

std::string pack(std::string_view json) {
  // Digits hardly repeat, and the filtered strategy does not waste codes on their short matches.
  constexpr int kLevel = 4;
  z_stream stream{};
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, MAX_WBITS, MAX_MEM_LEVEL, Z_FILTERED) != Z_OK) throw std::bad_alloc();
  std::string deflated(deflateBound(&stream, json.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(json.data()));
  stream.avail_in = json.size();
  stream.next_out = reinterpret_cast<Bytef*>(deflated.data());
  stream.avail_out = deflated.size();
  deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  return arrow::util::base64_encode({deflated.data(), stream.total_out});
}

}  // namespace ledgerwood
