#include "ledgerwood/io/csv_spool.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <stdexcept>
#include <system_error>

#include "ledgerwood/io/csv_writer.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

CsvSpool::CsvSpool(const std::filesystem::path& folder) : folder_(nearest_existing(folder)) {
  const std::filesystem::path path = folder_ / fmt::format(".ledgerwood.{}.{}.part", getpid(), std::random_device()());
  file_.open(path, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary | std::ios::noreplace);
  if (file_) std::filesystem::remove(path);
}

void CsvSpool::add(const Table& table, const Context& context) {
  if (names_.empty()) {
    names_ = table.names();
    write_csv(table, file_, context);
  } else if (names_ == table.names()) {
    write_csv_rows(table, file_, context);
  } else {
    throw std::logic_error("the pieces of a file gave different columns");
  }
  if (!file_.flush()) throw std::system_error(errno, std::generic_category(), "could not write in " + folder_.string());
}

void CsvSpool::copy(std::ostream& out) {
  const std::streamoff length = file_.seekg(0, std::ios::end).tellg();
  const std::streamoff start = out.tellp();
  out << file_.seekg(0).rdbuf();
  // Copying a buffer stops without a word when the disk fills.
  if (out.tellp() - start != length) out.setstate(std::ios::badbit);
}

}  // namespace ledgerwood
