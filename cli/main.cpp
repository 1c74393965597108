// Turns arguments into a verb's options, and its outcome into an exit status: 0 done, 2 bad input, 1 anything else.
#include <CLI/CLI.hpp>
#include <deque>
#include <iostream>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/version.h"
#include "ledgerwood/verbs/verb.h"
#include "terminal.h"

namespace ledgerwood::cli {
namespace {

class Command {
 public:
  Command(CLI::App& app, const Verb& verb) : job_(verb), parser_(app.add_subcommand(verb.name, verb.help)) {
    parser_->footer("Example: " + verb.example);
    if (!verb.operands.empty()) parser_->add_option("files", files_, verb.operands)->required()->type_name("");
    for (const Option& option : job_.options().all()) add_flag(option);
    parser_->add_option("--config", config_, "A TOML file of these options. Flags override it.")->type_name("FILE");
  }

  bool chosen() const { return parser_->parsed(); }

  void run() {
    job_.configure(config_, given_);
    if (job_.out().empty()) throw InputError("Name the folder for the results with --out DIR.");
    std::vector<InputFile> files;
    files.reserve(files_.size());
    for (const std::string& file : files_) files.push_back({file});
    const Outcome outcome = job_.run(files, terminal_observer(job_.quiet()));
    const std::string written = outcome.save(job_.out());
    if (!job_.quiet()) std::cout << printable(outcome.summary + written);
  }

 private:
  void add_flag(const Option& option) {
    std::string flag = "--" + option.name;
    std::ranges::replace(flag, '_', '-');
    const auto record = [this, name = option.name](const std::string& value) { given_.emplace_back(name, value); };
    if (option.kind == Option::Kind::flag) {
      parser_->add_flag_function(flag, [record](std::int64_t on) { record(on > 0 ? "true" : "false"); }, option.help);
      return;
    }
    std::string help = option.help;
    if (option.accepts != "text") help += fmt::format(" Takes {}.", option.accepts);
    const Json preset = option.value();
    const std::string shown = preset.is_string() ? preset.get<std::string>() : preset.dump();
    if (option.kind == Option::Kind::value && !shown.empty() && shown != "null") help += " Default: " + shown + ".";
    parser_->add_option_function<std::string>(flag, record, help)->type_name("VALUE")->trigger_on_parse();
  }

  Job job_;
  CLI::App* parser_;
  Pairs given_;
  std::vector<std::string> files_;
  std::string config_;
};

int run(int argc, char** argv) {
  CLI::App app("Ledgerwood: validated models and reports from company accounts.", "ledgerwood");
  app.set_version_flag("--version", std::string(version()));
  app.require_subcommand(0, 1);
  std::deque<Command> commands;
  for (const Verb& verb : verbs()) commands.emplace_back(app, verb);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  const auto command = std::ranges::find_if(commands, &Command::chosen);
  if (command == commands.end()) {
    std::cerr << app.help();
    return 2;
  }
  command->run();
  return 0;
}

}  // namespace
}  // namespace ledgerwood::cli

int main(int argc, char** argv) {
  try {
    return ledgerwood::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "Error: " << ledgerwood::cli::printable(error.what()) << '\n';
    return dynamic_cast<const ledgerwood::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
