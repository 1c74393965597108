#include "ledgerwood/io/output_folder.h"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "ledgerwood/base/error.h"

namespace ledgerwood {
namespace {

namespace fs = std::filesystem;

// Removes whatever is still under a temporary name.
struct Drafts {
  ~Drafts() {
    std::error_code ignored;
    for (const fs::path& path : paths) fs::remove(path, ignored);
  }

  std::vector<fs::path> paths;
};

}  // namespace

OutputFile json_file(std::string name, Json document) {
  const auto kept = std::make_shared<Json>(std::move(document));
  const auto write = [kept](std::ostream& out) {
    out << kept->dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  };
  return {.name = std::move(name), .write = write, .document = kept};
}

fs::path nearest_existing(const fs::path& folder) {
  std::error_code ignored;
  fs::path existing = fs::absolute(folder);
  while (!fs::exists(existing, ignored) && existing.has_relative_path()) existing = existing.parent_path();
  return existing;
}

void check_output_folder(const fs::path& folder) {
  std::error_code ignored;
  const fs::path existing = nearest_existing(folder);
  if (!fs::is_directory(existing, ignored)) {
    throw InputError("{}: it is a file, so results cannot go inside it. Name a folder with --out.", existing.string());
  }
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    throw InputError("{}: the folder cannot be written. Name another with --out.", existing.string());
  }
}

void write_outputs(const fs::path& folder, std::span<const OutputFile> files, std::span<const fs::path> inputs) {
  check_output_folder(folder);
  std::error_code ignored;
  for (const OutputFile& file : files) {
    const fs::path target = folder / file.name;
    if (fs::is_directory(target, ignored)) {
      throw InputError("{}: a folder has the name of one of the results. Name another --out.", target.string());
    }
    for (const fs::path& input : inputs) {
      if (!fs::equivalent(input, target, ignored)) continue;
      throw InputError("{}: the results would replace this input. Name another folder with --out.", input.string());
    }
  }
  fs::create_directories(folder);
  Drafts drafts;
  for (const OutputFile& file : files) {
    drafts.paths.push_back(folder / fmt::format(".{}.{}.part", file.name, getpid()));
    std::ofstream out(drafts.paths.back(), std::ios::binary);
    if (out) file.write(out);
    out.close();
    if (!out)
      throw std::system_error(errno, std::generic_category(), "could not write " + (folder / file.name).string());
  }
  for (std::size_t i = 0; i < files.size(); ++i) fs::rename(drafts.paths[i], folder / files[i].name);
}

}  // namespace ledgerwood
