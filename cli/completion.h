// Shell completion. Each shell's script only asks the program, so the candidates follow the verbs' own options.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ledgerwood::cli {

// The first argument of those scripts' calls. The words typed so far follow it, the unfinished one last.
inline constexpr std::string_view kCompleteWord = "__complete";

// Throws an InputError for an unknown shell.
std::string_view completion_script(std::string_view shell);

// None where the shell should offer file names.
std::vector<std::string> completions(std::span<const std::string> words);

}  // namespace ledgerwood::cli
