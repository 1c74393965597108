#include "command.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "ledgerwood/analysis/accounts.h"
#include "ledgerwood/analysis/command_line.h"
#include "ledgerwood/analysis/recipe.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/table/names.h"
#include "terminal.h"

namespace ledgerwood::cli {
namespace {

// The headings of a verb's help, in order.
constexpr std::array kHeadings = {"Options", "Reading the data", "The model", "Every verb"};

std::string_view heading_of(const Option& option) {
  static const Json reading = option_values(AccountsOptions());
  static const Json model = option_values(RecipeOptions());
  if (listed(option.name, "seed|threads|quiet")) return kHeadings[3];
  if (model.contains(option.name) || option.name.starts_with("text_")) return kHeadings[2];
  return kHeadings[reading.contains(option.name) ? 1 : 0];
}

Json result_json(const Verb& verb, const Outcome& outcome, const std::filesystem::path& folder) {
  Json result = {{"analysis", verb.name}};
  Json paths = Json::array();
  for (const OutputFile& file : outcome.files) {
    if (file.document && file.name == "summary.json") result = *file.document;
    paths.push_back((folder / file.name).string());
  }
  result["files"] = std::move(paths);
  return result;
}

}  // namespace

Command::Command(CLI::App& app, const Verb& verb)
    : verb_(verb), job_(verb), parser_(app.add_subcommand(verb.name, verb.help)) {
  parser_->group("Verbs")->allow_extras();
  parser_->usage(fmt::format("Usage:   ledgerwood {} {}{}[OPTIONS]\nExample: {}", verb.name, verb.operands,
                             verb.operands.empty() ? "" : " ", verb.example));
  if (!verb.operands.empty()) parser_->add_option("files", files_)->group("");
  parser_->set_help_flag();
  for (const char* heading : kHeadings) {
    for (const Option& option : job_.options().all()) {
      if (heading_of(option) == heading) add_flag(option, heading);
    }
  }
  parser_->add_flag("--json", json_, "Print summary.json, with the files written, in place of the usual lines.")
      ->group(kHeadings.back());
  parser_->add_option("--config", config_, "A TOML file of these options. Flags override it.")
      ->type_name("FILE")
      ->group(kHeadings.back());
  parser_->set_help_flag("-h,--help", "Print this help.")->group(kHeadings.back());
}

void Command::add_flag(const Option& option, const std::string& group) {
  const std::string flag = flag_for(option.name);
  const auto record = [this, name = option.name](const std::string& value) { given_.emplace_back(name, value); };
  if (option.kind == Option::Kind::flag) {
    const auto turn = [record](std::int64_t on) { record(on > 0 ? "true" : "false"); };
    parser_->add_flag_function(flag, turn, option.help)->group(group);
    return;
  }
  std::string help = option.help;
  if (option.accepts != "text") help += fmt::format(" Takes {}.", option.accepts);
  const Json preset = option.value();
  const std::string shown = preset.is_string() ? preset.get<std::string>() : preset.dump();
  if (option.kind == Option::Kind::value && !shown.empty() && shown != "null") help += " Default: " + shown + ".";
  parser_->add_option_function<std::string>(flag, record, help)->type_name("VALUE")->trigger_on_parse()->group(group);
}

void Command::check_words() const {
  std::vector<std::string> flags;
  for (const CLI::Option* option : parser_->get_options()) flags.push_back(option->get_name());
  for (const std::string& word : parser_->remaining()) {
    if (word == "--") continue;
    const std::string flag = word.substr(0, word.find('='));
    throw InputError("{} has no option '{}'.{} 'ledgerwood {} --help' lists them.", verb_.name, flag,
                     suggestion(flag, flags), verb_.name);
  }
}

void Command::run() {
  if (!verb_.operands.empty() && files_.empty())
    throw InputError("{} needs {}, as in: {}", verb_.name, verb_.operands, verb_.example);
  job_.configure(config_, given_);
  if (job_.out().empty() && !verb_.chooses_folder) throw InputError("Name the folder for the results with --out DIR.");
  std::vector<InputFile> files;
  files.reserve(files_.size());
  for (const std::string& file : files_) files.push_back({file});
  const Outcome outcome = job_.run(files, terminal_observer(job_.quiet()));
  const std::string written = outcome.save(job_.out());
  if (json_) {
    print_json(result_json(verb_, outcome, job_.out()));
  } else if (!job_.quiet()) {
    print_result(outcome.summary + written);
  }
}

}  // namespace ledgerwood::cli
