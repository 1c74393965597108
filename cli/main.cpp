// Chooses the verb, and turns its outcome into an exit status: 0 done, 2 bad input, 1 anything else.
#include <algorithm>
#include <deque>
#include <iostream>

#include "command.h"
#include "completion.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/version.h"
#include "terminal.h"

namespace ledgerwood::cli {
namespace {

int run(std::vector<std::string> words) {
  if (!words.empty() && words[0] == kCompleteWord) {
    for (const std::string& word : completions(std::span(words).subspan(1))) std::cout << word << '\n';
    return 0;
  }
  CLI::App app("Ledgerwood: validated models and reports from company accounts.", "ledgerwood");
  app.usage(
      "Usage: ledgerwood VERB FILE... --out DIR [OPTIONS]\n"
      "Try:   ledgerwood sample --out demo && ledgerwood run demo/simulated_project.toml");
  app.footer("'ledgerwood VERB --help' gives a verb's options and an example.");
  app.set_version_flag("--version", std::string(version()), "Print the version.");
  app.require_subcommand(0, 1);
  std::deque<Command> commands;
  for (const Verb& verb : verbs()) commands.emplace_back(app, verb);
  std::string shell;
  CLI::App* completion = app.add_subcommand("completion", "Print the script that completes verbs and options.");
  completion->group("Verbs")->usage(
      "Usage:   ledgerwood completion bash|zsh|fish\nExample: source <(ledgerwood completion bash)");
  completion->add_option("shell", shell)->group("");

  if (words.empty()) {
    std::cerr << app.help();
    return 2;
  }
  if (words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (!words[0].starts_with('-') && words[0] != completion->get_name()) find_verb(words[0]);
  std::ranges::reverse(words);  // as CLI11 takes them
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See --help.", error.what());
  }
  const auto command = std::ranges::find_if(commands, &Command::chosen);
  if (command == commands.end()) {
    std::cout << completion_script(shell);
  } else {
    command->check_words();
    command->run();
  }
  return 0;
}

}  // namespace
}  // namespace ledgerwood::cli

int main(int argc, char** argv) {
  using namespace ledgerwood;
  const std::span<char*> words(argv + 1, argv + argc);
  try {
    return cli::run({words.begin(), words.end()});
  } catch (const std::exception& error) {
    const char* message = dynamic_cast<const std::bad_alloc*>(&error) != nullptr
                              ? "There is not enough memory. Use fewer rows, columns or --threads."
                              : error.what();
    cli::print_error(message);
    if (std::ranges::contains(words, std::string_view("--json"))) cli::print_json_error(message);
    return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
  }
}
