// One run's change to one folder: drafted out of sight, and then made at a stroke.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace ledgerwood {

// While it lasts, no run changes the folder. It waits for one that is doing so.
class FolderLock {
 public:
  enum class Purpose : bool { reading, writing };

  FolderLock(const std::filesystem::path& folder, Purpose purpose);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  // Some network drives cannot lock a folder.
  bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_ = false;
};

struct Move {
  std::filesystem::path from;
  std::filesystem::path to;
};

// Makes every move or none, even if this process is killed meanwhile.
void move_together(std::span<const Move> moves);

// A hidden record in the folder lists what each run wrote there. A run that replaces any file of an earlier one retires
// the rest of it, and so leaves nothing stale, while runs with no name in common stand side by side.
class FolderUpdate {
 public:
  // Creates the folder, locks it, and clears away the drafts of runs that were killed.
  FolderUpdate(std::filesystem::path folder, std::span<const std::filesystem::path> inputs);
  FolderUpdate(const FolderUpdate&) = delete;
  FolderUpdate& operator=(const FolderUpdate&) = delete;
  ~FolderUpdate();

  // Throws an InputError if a result may not take this name.
  void check_name(const std::string& name) const;
  void draft(const std::string& name, const std::function<void(std::ostream&)>& write);

  // Records the subfolders that this run writes, once they are planned. Returns those of an earlier run that it does
  // not write, and that no other run has written since.
  std::vector<std::string> replace_subfolders(const std::map<std::string, const FolderUpdate*>& written);

  // Adds the moves that put the drafts in place, and returns the names of the stale files that they remove.
  // With neither drafts nor subfolders, every earlier run is retired.
  std::vector<std::string> plan(std::vector<Move>& out_of_folder, std::vector<Move>& into_folder);

 private:
  using Fingerprints = std::map<std::string, std::string>;  // by name

  bool is_unchanged(const std::string& name, const std::string& fingerprint) const;
  bool was_read(const std::filesystem::path& path) const;

  std::filesystem::path folder_;
  std::span<const std::filesystem::path> inputs_;
  FolderLock lock_;
  std::filesystem::path drafts_;
  std::vector<Fingerprints> earlier_runs_;
  Fingerprints subfolders_;  // of their records
  Fingerprints drafted_;
};

}  // namespace ledgerwood
