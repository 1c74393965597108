#include "ledgerwood/io/folder_update.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <random>
#include <ranges>
#include <system_error>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/json.h"

namespace ledgerwood {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecord = ".ledgerwood";
constexpr std::string_view kDraftsPrefix = ".ledgerwood-part-";

fs::path created(const fs::path& folder) {
  fs::create_directories(folder);
  return folder;
}

// Of the contents and not the time, so that a rerun gives the same record.
std::string fingerprint_of(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::vector<char> piece(256 << 10);
  std::uint64_t size = 0;
  uLong checksum = 0;
  while (in.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(piece.data()), in.gcount());
    size += in.gcount();
  }
  return fmt::format("{} {:08x}", size, checksum);
}

[[noreturn]] void could_not_write(const fs::path& file, int cause) {
  throw std::system_error(cause, std::generic_category(),
                          fmt::format("could not write {}, so any earlier results are as they were", file.string()));
}

// Returns errno, or 0.
int flush_to_disk(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  const int cause = fdatasync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
  close(descriptor);
  return cause;
}

struct MoveFailure {
  const Move* move = nullptr;
  int cause = 0;
};

void move_or_undo(std::span<const Move> moves, volatile MoveFailure& failure) {
  for (std::size_t made = 0; made < moves.size(); ++made) {
    if (std::rename(moves[made].from.c_str(), moves[made].to.c_str()) == 0) continue;
    failure.cause = errno;
    failure.move = &moves[made];
    while (made-- > 0) std::rename(moves[made].to.c_str(), moves[made].from.c_str());
    return;
  }
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder, Purpose purpose)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  do {
    held_ = flock(descriptor_, purpose == Purpose::writing ? LOCK_EX : LOCK_SH) == 0;
  } while (!held_ && errno == EINTR);
}

FolderLock::~FolderLock() {
  // Closing alone would leave it locked if the program has forked meanwhile.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

// No system call renames several files at once. So a child makes the moves, out of reach of any signal that is sent to
// this process or its group. It shares our memory and our locks, and lives for well under a millisecond.
void move_together(std::span<const Move> moves) {
  volatile MoveFailure failure;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions): the child only makes system calls
  if (child == 0) {
    setpgid(0, 0);
    move_or_undo(moves, failure);
    _exit(0);
  }
  if (child < 0) {
    move_or_undo(moves, failure);
  } else {
    waitpid(child, nullptr, 0);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (const Move* move = failure.move) {
    const bool leaving = move->to.parent_path().filename().string().starts_with(kDraftsPrefix);
    could_not_write(leaving ? move->from : move->to, failure.cause);
  }
}

FolderUpdate::FolderUpdate(fs::path folder, std::span<const fs::path> inputs)
    : folder_(std::move(folder)),
      inputs_(inputs),
      lock_(created(folder_), FolderLock::Purpose::writing),
      drafts_(folder_ / fmt::format("{}{}-{:x}", kDraftsPrefix, getpid(), std::random_device()())) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (lock_.held() && entry.path().filename().string().starts_with(kDraftsPrefix)) fs::remove_all(entry, ignored);
  }
  try {
    if (fs::is_regular_file(folder_ / kRecord, ignored)) {
      const Json record = Json::parse(std::ifstream(folder_ / kRecord));
      record.at("runs").get_to(earlier_runs_);
      record.at("subfolders").get_to(subfolders_);
    }
  } catch (const Json::exception&) {
    earlier_runs_.clear();  // nothing is then known to be ours, so nothing is removed
  }
  if (std::error_code failure; !fs::create_directory(drafts_, failure)) could_not_write(folder_, failure.value());
}

FolderUpdate::~FolderUpdate() {
  std::error_code ignored;
  fs::remove_all(drafts_, ignored);
}

bool FolderUpdate::is_unchanged(const std::string& name, const std::string& fingerprint) const {
  std::error_code ignored;
  return fs::is_regular_file(fs::symlink_status(folder_ / name, ignored)) &&
         fingerprint_of(folder_ / name) == fingerprint;
}

bool FolderUpdate::was_read(const fs::path& path) const {
  std::error_code ignored;
  return std::ranges::any_of(inputs_, [&](const fs::path& input) { return fs::equivalent(input, path, ignored); });
}

void FolderUpdate::check_name(const std::string& name) const {
  const fs::path target = folder_ / name;
  std::error_code ignored;
  if (fs::is_directory(target, ignored))
    throw InputError("{}: a folder has the name of one of the results. Name another --out.", target.string());
  // Any file in a folder that was read may have been one of its tables.
  const auto ours = [&](const Fingerprints& run) { return run.contains(name) && is_unchanged(name, run.at(name)); };
  if (was_read(target) ||
      (was_read(folder_) && fs::exists(target, ignored) && std::ranges::none_of(earlier_runs_, ours)))
    throw InputError("{}: the results would replace this input. Name another folder with --out.", target.string());
}

void FolderUpdate::draft(const std::string& name, const std::function<void(std::ostream&)>& write) {
  const fs::path path = drafts_ / (name + ".part");
  std::ofstream out;
  try {
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out.open(path, std::ios::binary);
    write(out);
    out.close();
  } catch (const std::ios::failure&) {
    could_not_write(folder_ / name, errno);
  }
  // A power cut must not take the earlier file and this one too.
  if (const int cause = fs::exists(folder_ / name) ? flush_to_disk(path) : 0) could_not_write(folder_ / name, cause);
  drafted_[name] = fingerprint_of(path);
}

std::vector<std::string> FolderUpdate::replace_subfolders(const std::map<std::string, const FolderUpdate*>& written) {
  std::vector<std::string> stale;
  for (const auto& [name, fingerprint] : std::exchange(subfolders_, {})) {
    if (!written.contains(name) && !name.contains('/') && name.find_first_not_of('.') != std::string::npos &&
        !fs::is_symlink(folder_ / name) && is_unchanged(name + '/' + kRecord, fingerprint))
      stale.push_back(name);
  }
  for (const auto& [name, update] : written) subfolders_[name] = update->drafted_.at(kRecord);
  return stale;
}

std::vector<std::string> FolderUpdate::plan(std::vector<Move>& out_of_folder, std::vector<Move>& into_folder) {
  const auto is_replaced = [&](const auto& file) { return drafted_.contains(file.first); };
  std::vector<Fingerprints> runs;
  std::vector<std::string> stale;
  for (Fingerprints run : earlier_runs_) {
    if ((drafted_.empty() && subfolders_.empty()) || std::ranges::any_of(run, is_replaced)) {
      std::erase_if(run, [&](const auto& file) {
        const auto& [name, fingerprint] = file;
        if (is_replaced(file) || name.contains('/') || !is_unchanged(name, fingerprint)) return true;
        if (was_read(folder_ / name) || was_read(folder_)) return false;
        stale.push_back(name);
        return true;
      });
    }
    if (!run.empty()) runs.push_back(std::move(run));
  }
  if (!drafted_.empty()) runs.push_back(drafted_);
  std::vector<std::string> leaving = stale;
  if (runs.empty() && subfolders_.empty()) {
    leaving.emplace_back(kRecord);
  } else {
    draft(kRecord,
          [&](std::ostream& out) { out << Json{{"runs", runs}, {"subfolders", subfolders_}}.dump(2) << '\n'; });
  }
  for (const std::string& name : std::views::keys(drafted_)) {
    if (fs::exists(fs::symlink_status(folder_ / name))) leaving.push_back(name);
    into_folder.push_back({drafts_ / (name + ".part"), folder_ / name});
  }
  for (const std::string& name : leaving) out_of_folder.push_back({folder_ / name, drafts_ / (name + ".earlier")});
  return stale;
}

}  // namespace ledgerwood
