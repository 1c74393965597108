#include "ledgerwood/text/model_files.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <ranges>
#include <system_error>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"

namespace ledgerwood {
namespace {

namespace fs = std::filesystem;

fs::path variable_or(const char* name, const fs::path& usual) {
  const std::string value = environment_text(name);
  if (value.starts_with("~/")) return environment_text("HOME") + value.substr(1);
  return value.empty() ? usual : fs::path(value);
}

fs::path hub_home() {
  return variable_or("HF_HOME", variable_or("XDG_CACHE_HOME", variable_or("HOME", ".") / ".cache") / "huggingface");
}

std::string hub_address() {
  const std::string address = variable_or("HF_ENDPOINT", "https://huggingface.co");
  return address.substr(0, address.find_last_not_of('/') + 1);
}

std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

std::string hub_token() {
  if (environment_flag("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return "";
  for (const char* variable : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
    if (const std::string token(trim(environment_text(variable))); !token.empty()) return token;
  }
  return first_word(variable_or("HF_TOKEN_PATH", hub_home() / "token"));
}

// It goes into an address and into a path.
bool is_hub_word(std::string_view word) {
  return !word.empty() && word.front() != '.' && std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("._-").contains(letter);
  });
}

bool is_commit(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// A file that takes its real name only when it is whole, so that neither a cut nor a second run can spoil the cache.
class Draft {
 public:
  explicit Draft(const fs::path& folder)
      : path(folder / fmt::format("{:x}-{}.incomplete", std::random_device()(), getpid())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove(path, ignored);
  }

  void keep_as(const fs::path& name) const {
    fs::create_directories(name.parent_path());
    fs::rename(path, name);
  }

  void keep_as(const fs::path& name, const std::string& contents) const {
    if (!(std::ofstream(path) << contents << std::flush))
      throw std::system_error(errno, std::generic_category(), "could not write " + name.string());
    keep_as(name);
  }

  const fs::path path;
};

}  // namespace

ModelFiles::ModelFiles(const std::string& model, Context context) : context_(std::move(context)), name_(model) {
  if (std::error_code ignored; fs::is_directory(model, ignored)) {
    name_ = root_ = fs::canonical(model);
    return;
  }
  const std::size_t at = model.find('@');
  repository_ = model.substr(0, at);
  if (at != std::string::npos) revision_ = model.substr(at + 1);
  const auto parts = std::ranges::to<std::vector<std::string>>(std::views::split(repository_, '/'));
  if (parts.empty() || parts.size() > 2 || !std::ranges::all_of(parts, is_hub_word) || !is_hub_word(revision_)) {
    throw InputError(
        "The text model '{}' is neither a folder nor a Hugging Face name such as Xenova/all-MiniLM-L6-v2. Give one "
        "with --text-model.",
        model);
  }
  root_ = variable_or("HF_HUB_CACHE", variable_or("HUGGINGFACE_HUB_CACHE", hub_home() / "hub")) /
          fmt::format("models--{}", fmt::join(parts, "--"));
  commit_ = is_commit(revision_) ? revision_ : first_word(root_ / "refs" / revision_);
  if (!is_commit(commit_)) commit_.clear();
}

std::string ModelFiles::pinned_name() const { return repository_.empty() ? name_ : repository_ + "@" + commit_; }

fs::path ModelFiles::folder() const { return repository_.empty() ? root_ : root_ / "snapshots" / commit_; }

std::optional<fs::path> ModelFiles::find(const std::vector<std::string>& names) {
  for (const std::string& file : names) {
    if (std::error_code ignored; fs::is_regular_file(folder() / file, ignored)) return folder() / file;
  }
  for (const std::string& file : names) {
    if (!repository_.empty() && fetch(file)) return folder() / file;
  }
  return {};
}

fs::path ModelFiles::require(const std::vector<std::string>& names) {
  if (const std::optional<fs::path> found = find(names)) return *found;
  throw InputError(
      "The text model '{}' has no {}. Check the name, or give --text-model a BERT with ONNX or safetensors weights.",
      name_, fmt::join(names, " or "));
}

bool ModelFiles::fetch(const std::string& file) {
  const fs::path absent = root_ / ".no_exist" / commit_ / file;
  std::error_code failure;
  if (fs::exists(absent, failure)) return false;
  const char* offline = environment_text("HF_HUB_OFFLINE").empty() ? "TRANSFORMERS_OFFLINE" : "HF_HUB_OFFLINE";
  if (environment_flag(offline)) refuse_download(file, fmt::format("{} is set", offline));
  fs::create_directories(root_ / "blobs", failure);
  if (failure || access((root_ / "blobs").c_str(), W_OK) != 0)
    throw InputError("{}: the cache for text models cannot be written. Name another with HF_HOME.", root_.string());

  const auto address = [&](const std::string& revision) {
    return fmt::format("{}/{}/resolve/{}/{}", hub_address(), repository_, revision, file);
  };
  const Draft draft(root_ / "blobs");
  const HubReply stated = look_up_file(address(commit_.empty() ? revision_ : commit_), hub_token(), context_);
  if (stated.status == 404) {
    // Other programs trust this mark too, so a proxy's 404, which names no commit, must not leave one.
    if (!commit_.empty() && stated.commit == commit_) draft.keep_as(absent, "");
    return false;
  }
  check_reply(file, stated);
  if (!is_commit(stated.commit) || stated.size.empty()) refuse_download(file, "the reply was not a Hugging Face hub's");
  if (commit_.empty()) {
    commit_ = stated.commit;
    draft.keep_as(root_ / "refs" / revision_, commit_);
  }
  check_reply(file, download(address(commit_), hub_token(), draft.path,
                             fmt::format("Downloading {} of {}", file, repository_), context_));
  if (const std::string size = std::to_string(fs::file_size(draft.path)); size != stated.size)
    refuse_download(file, fmt::format("{} of its {} bytes arrived", size, stated.size));
  draft.keep_as(folder() / file);
  return true;
}

void ModelFiles::check_reply(const std::string& file, const HubReply& reply) const {
  if (reply.status == 401 || reply.status == 403) {
    throw InputError(
        "The hub refused the text model '{}' (status {}). Check the name given to --text-model; a private or gated "
        "model needs HF_TOKEN.",
        name_, reply.status);
  }
  if (reply.status != 200)
    refuse_download(file, reply.status == 0 ? reply.failure : fmt::format("status {}", reply.status));
}

void ModelFiles::refuse_download(const std::string& file, std::string_view reason) const {
  throw InputError(
      "The text model '{}' is not in the cache, and its {} could not be downloaded from {} ({}). Run this again with "
      "a connection, set HF_ENDPOINT to a mirror, or copy the model's files from another machine and give their "
      "folder as --text-model.",
      name_, file, hub_address(), reason);
}

void ModelFiles::refuse(std::string_view reason) const {
  throw InputError("The text model '{}' cannot be used: {}. Name another with --text-model{}.", name_, reason,
                   repository_.empty() ? "" : fmt::format(", or if it is damaged delete {}", root_.string()));
}

}  // namespace ledgerwood
