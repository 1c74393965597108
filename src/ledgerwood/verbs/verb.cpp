#include "ledgerwood/verbs/verb.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>

#include "ledgerwood/analysis/command_line.h"
#include "ledgerwood/base/config.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"

namespace ledgerwood {

std::string Outcome::save(const std::filesystem::path& folder) const {
  std::vector<std::filesystem::path> spared = inputs;
  for (std::filesystem::path& input : spared) input = folder / input;
  std::vector<OutputFile> all = parts;
  all.append_range(files);
  const std::vector<std::string> stale = write_outputs(folder, all, spared);
  return fmt::format("Wrote {}{}.\n{}", (folder / files.front().name).string(),
                     files.size() > 1 ? fmt::format(" and {} beside it", counted(files.size() - 1, "file")) : "",
                     stale.empty() ? "" : fmt::format("Removed {}, left by the run before.\n", quoted_list(stale)));
}

const Verb& find_verb(std::string_view name) {
  const auto found = std::ranges::find(verbs(), name, &Verb::name);
  if (found != verbs().end()) return *found;
  const std::vector<std::string> names(std::from_range, verbs() | std::views::transform(&Verb::name));
  throw InputError("There is no verb '{}'.{}", name, suggestion(name, names));
}

Job::Job(const Verb& verb) : verb_(verb.name), runner_(verb.bind(options_)) {
  options_.text("out", out_, "The folder to write into.");
  options_.integer("seed", seed_, 0, std::numeric_limits<int>::max(), "The seed of every random draw.");
  options_.integer("threads", threads_, 0, 4096, "Threads to use, or 0 for every core. Results do not depend on it.");
  options_.flag("quiet", quiet_, "Print errors only.");
  defaults_ = options_.values();
}

void Job::record_command(const Outcome& outcome, std::span<const InputFile> files) const {
  Json options = options_.values();
  for (const char* harmless : {"out", "threads", "quiet"}) options.erase(harmless);
  const std::string command =
      fmt::format("ledgerwood {}{} --out reproduced", verb_, typed_arguments(files, options, defaults_));
  for (const OutputFile& file : outcome.files) {
    if (file.document && file.name == "summary.json") (*file.document)["command"] = command;
    if (file.set_command) file.set_command(command);
  }
}

void Job::configure(const std::filesystem::path& config, const Pairs& given) {
  if (!config.empty()) apply_config(config, options_, {std::from_range, std::views::keys(given)});
  for (const auto& [name, value] : given) options_.set(name, value);
}

Context Job::context(Observer observer, Workers workers) const {
  return Context(threads_, seed_, std::move(observer), std::move(workers));
}

Outcome Job::run(std::span<const InputFile> files, const Context& context) const {
  if (!out_.empty()) check_output_folder(out_);
  Outcome outcome = runner_(files, context);
  for (const InputFile& file : files) {
    if (!file.in_memory()) outcome.inputs.push_back(file.path);
  }
  // An option may name a file too, as --model does.
  for (const Json& value : options_.values()) {
    std::error_code ignored;
    if (value.is_string() && std::filesystem::is_regular_file(value.get<std::string>(), ignored))
      outcome.inputs.emplace_back(value.get<std::string>());
  }
  for (std::filesystem::path& input : outcome.inputs) input = std::filesystem::absolute(input);
  // A model in memory may have been loaded from the very folder that its scores are saved to.
  if (!files.empty() && files.front().bytes && files.front().bytes->starts_with("LEDGERWD"))
    outcome.inputs.emplace_back("model.lw");
  if (std::ranges::none_of(files, &InputFile::in_memory)) record_command(outcome, files);
  return outcome;
}

}  // namespace ledgerwood
