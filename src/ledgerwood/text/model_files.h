// The files of a text model: in a folder, or on the Hugging Face hub and kept in the cache that its own tools use.
// What is in the cache is used without asking the hub, and all of a model's files come from one commit.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ledgerwood/text/download.h"

namespace ledgerwood {

class ModelFiles {
 public:
  // A folder, OWNER/NAME or OWNER/NAME@REVISION.
  ModelFiles(const std::string& model, Context context);

  // The first that is at hand, or else the first that the hub has.
  std::optional<std::filesystem::path> find(const std::vector<std::string>& names);
  std::filesystem::path require(const std::vector<std::string>& names);

  // What --text-model takes to find it again, from any working folder.
  const std::string& name() const { return name_; }
  // The same at this very commit.
  std::string pinned_name() const;
  // Throws an InputError for files that cannot be used.
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  std::filesystem::path folder() const;
  bool fetch(const std::string& file);
  void check_reply(const std::string& file, const HubReply& reply) const;
  [[noreturn]] void refuse_download(const std::string& file, std::string_view reason) const;

  Context context_;
  std::string name_;
  std::filesystem::path root_;  // the user's folder, or the repository's in the cache
  std::string repository_;      // empty for a folder
  std::string revision_ = "main";
  std::string commit_;
};

}  // namespace ledgerwood
