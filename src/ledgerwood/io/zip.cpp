#include "ledgerwood/io/zip.h"

#include <minizip/mz.h>
#include <minizip/mz_strm.h>
#include <minizip/mz_zip.h>
#include <minizip/mz_zip_rw.h>

#include <algorithm>
#include <limits>

#include "ledgerwood/base/error.h"

namespace ledgerwood {

Zip::Zip(Bytes bytes)
    : bytes_(std::move(bytes)), reader_(mz_zip_reader_create(), [](void* reader) { mz_zip_reader_delete(&reader); }) {
  if (bytes_.view.size() > std::numeric_limits<std::int32_t>::max()) {
    throw InputError("{}: a zip may be at most 2 GB. Unpack it, and name the folder.", source());
  }
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes_.view.data());
  if (mz_zip_reader_open_buffer(reader_.get(), data, static_cast<std::int32_t>(bytes_.view.size()), 0) != MZ_OK) fail();
  mz_zip_reader_get_zip_handle(reader_.get(), &archive_);
  for (int status = mz_zip_goto_first_entry(archive_); status != MZ_END_OF_LIST;
       status = mz_zip_goto_next_entry(archive_)) {
    mz_zip_file* info = nullptr;
    if (status != MZ_OK || mz_zip_entry_get_info(archive_, &info) != MZ_OK) fail();
    if ((info->flag & MZ_ZIP_FLAG_ENCRYPTED) != 0)
      throw InputError("{}: it has a password. Unpack it first.", source());
    if (mz_zip_entry_is_dir(archive_) == MZ_OK) continue;
    // A file that was added twice is read once, in its later version.
    if (places_.insert_or_assign(info->filename, mz_zip_get_entry(archive_)).second)
      names_.emplace_back(info->filename);
  }
  if (names_.empty()) fail();
}

void Zip::fail() const {
  throw InputError("{}: the file is empty, cut short or damaged. Download or export it again.", source());
}

bool Zip::has(std::string_view name) const { return places_.contains(name); }

void Zip::open(std::string_view name) {
  const auto found = places_.find(name);
  mz_zip_file* info = nullptr;
  if (found == places_.end() || mz_zip_goto_entry(archive_, found->second) != MZ_OK ||
      mz_zip_entry_get_info(archive_, &info) != MZ_OK) {
    fail();
  }
  allowance().take(source(), info->uncompressed_size);
  left_ = info->uncompressed_size;
  if (mz_zip_entry_read_open(archive_, 0, nullptr) != MZ_OK) fail();
  if (left_ == 0) mz_zip_entry_close(archive_);
}

bool Zip::append_to(std::string& contents, std::size_t most) {
  if (left_ == 0) return false;
  const std::size_t before = contents.size();
  const auto wanted = static_cast<std::int32_t>(std::min({most, left_, std::size_t{1} << 24}));
  contents.resize(before + wanted);
  const std::int32_t size = mz_zip_entry_read(archive_, contents.data() + before, wanted);
  if (size <= 0) fail();
  contents.resize(before + size);
  left_ -= size;
  if (left_ > 0) return true;
  // Closing compares the checksum, but only once the packed stream has been read to its end.
  char beyond = 0;
  if (mz_zip_entry_read(archive_, &beyond, 1) != 0 || mz_zip_entry_close(archive_) != MZ_OK) fail();
  return true;
}

Bytes Zip::read(std::string_view name) {
  open(name);
  std::string contents;
  contents.reserve(left_);
  while (append_to(contents, left_)) {
  }
  return bytes_.with(std::move(contents));
}

}  // namespace ledgerwood
