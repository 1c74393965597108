// A zip archive in memory.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ledgerwood/io/bytes.h"

namespace ledgerwood {

class Zip {
 public:
  explicit Zip(Bytes bytes);

  const std::string& source() const { return bytes_.source; }
  Allowance& allowance() const { return *bytes_.allowance; }
  // Of its files, in the order stored.
  const std::vector<std::string>& names() const { return names_; }
  bool has(std::string_view name) const;
  Bytes read(std::string_view name);
  // One file in pieces, without holding all of it. False once nothing is left.
  void open(std::string_view name);
  bool append_to(std::string& contents, std::size_t most);

 private:
  [[noreturn]] void fail() const;

  Bytes bytes_;
  std::unique_ptr<void, void (*)(void*)> reader_;
  void* archive_ = nullptr;
  std::vector<std::string> names_;
  std::map<std::string, std::int64_t, std::less<>> places_;
  std::size_t left_ = 0;  // of the open file
};

}  // namespace ledgerwood
