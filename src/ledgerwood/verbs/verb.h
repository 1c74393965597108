// The verbs, defined once for the command line and for Python: their options, and what they give back.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ledgerwood/base/context.h"
#include "ledgerwood/base/options.h"
#include "ledgerwood/io/input_file.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

// A finished run. It owns the result that its files are drawn from.
struct Outcome {
  // For any result that has terminal_summary(result) and output_files(result, context).
  template <class Result>
  static Outcome of(Result result, const Context& context) {
    const auto kept = std::make_shared<const std::pair<Result, Context>>(std::move(result), context);
    return {terminal_summary(kept->first), output_files(kept->first, kept->second), kept};
  }

  // Writes the files, and returns a line that names the first, and one for any stale files that it removed.
  std::string save(const std::filesystem::path& folder) const;

  std::string summary;  // for the terminal
  std::vector<OutputFile> files;
  std::shared_ptr<const void> owner;
  std::vector<std::filesystem::path> inputs;  // which saving must spare; a relative one is in the folder saved to
  std::vector<OutputFile> parts;              // the files of analyses within this one, each in its subfolder
};

using VerbRunner = std::function<Outcome(std::span<const InputFile>, const Context&)>;

struct Verb {
  std::string name;
  std::string operands;  // "FILE..."; empty if it reads none
  std::string help;
  std::string example;
  // Declares a fresh set of its options, and returns what runs it with them.
  std::function<VerbRunner(OptionSet&)> bind;
  bool chooses_folder = false;  // it sets `out` itself, if that was not given
};

std::span<const Verb> verbs();
// Throws an InputError for an unknown name.
const Verb& find_verb(std::string_view name);

// One run of a verb: its own options, and those that every verb has.
class Job {
 public:
  explicit Job(const Verb& verb);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() = default;

  OptionSet& options() { return options_; }
  // Applies a TOML file, if one is named, and then the given values, which override it.
  void configure(const std::filesystem::path& config, const Pairs& given);
  // Saves nothing, but fails at once if `out` is named and could not be written.
  Outcome run(std::span<const InputFile> files, Observer observer = {}) const {
    return run(files, context(std::move(observer)));
  }
  // For a caller that has workers, or has notices of its own to add.
  Context context(Observer observer, Workers workers = {}) const;
  Outcome run(std::span<const InputFile> files, const Context& context) const;

  // Puts the command that gives this outcome from these files into its summary and its report.
  void record_command(const Outcome& outcome, std::span<const InputFile> files) const;

  const std::string& out() const { return out_; }
  bool quiet() const { return quiet_; }

 private:
  std::string verb_;
  OptionSet options_;
  Json defaults_;
  VerbRunner runner_;
  std::string out_;
  int seed_ = 0;
  int threads_ = 0;
  bool quiet_ = false;
};

}  // namespace ledgerwood
