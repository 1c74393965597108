#include "completion.h"

#include <algorithm>
#include <ranges>

#include "ledgerwood/analysis/catalogue.h"
#include "ledgerwood/analysis/command_line.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/verbs/verb.h"

namespace ledgerwood::cli {
namespace {

using Words = std::vector<std::string>;

Words choices_of(const Option& option) {
  constexpr std::string_view kOneOf = "one of ";
  Words choices;
  if (option.name.contains("learner")) {
    for (const LearnerEntry& learner : learner_catalogue()) choices.emplace_back(learner.name);
  } else if (option.accepts.starts_with(kOneOf)) {
    for (const auto choice : std::views::split(option.accepts.substr(kOneOf.size()), std::string_view(", ")))
      choices.emplace_back(std::string_view(choice));
  }
  return choices;
}

Words candidates(std::span<const std::string> before, std::string_view typed) {
  if (before.empty() || before.back() == "help") {
    Words names(std::from_range, verbs() | std::views::transform(&Verb::name));
    names.append_range(Words{"completion", "help"});
    return names;
  }
  if (before.front() == "completion") return {"bash", "fish", "zsh"};
  const auto verb = std::ranges::find(verbs(), before.front(), &Verb::name);
  if (verb == verbs().end()) return {};
  Job job(*verb);
  Words flags = {"--config", "--json", "--help"};
  for (const Option& option : job.options().all()) {
    flags.push_back(flag_for(option.name));
    if (flags.back() == before.back() && option.kind != Option::Kind::flag) return choices_of(option);
  }
  return typed.starts_with('-') ? flags : Words();
}

}  // namespace

std::string_view completion_script(std::string_view shell) {
  if (shell == "bash") {
    return R"sh(_ledgerwood() { mapfile -t COMPREPLY < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _ledgerwood ledgerwood
)sh";
  }
  if (shell == "zsh") {
    return R"sh(_ledgerwood() {
  local -a found=(${(f)"$($words[1] __complete "${(@)words[2,CURRENT]}")"})
  if (($#found)); then compadd -a found; else _files; fi
}
compdef _ledgerwood ledgerwood
)sh";
  }
  if (shell != "fish") throw InputError("Name the shell: bash, zsh or fish, as in 'ledgerwood completion bash'.");
  return R"sh(function __ledgerwood
  set -l typed (commandline -ct)
  ledgerwood __complete (commandline -opc)[2..] "$typed" | string match '*'; or __fish_complete_path "$typed"
end
complete -c ledgerwood -f -a '(__ledgerwood)'
)sh";
}

Words completions(std::span<const std::string> words) {
  if (words.empty()) return {};
  Words found = candidates(words.first(words.size() - 1), words.back());
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return found;
}

}  // namespace ledgerwood::cli
