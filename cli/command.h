// One verb as a subcommand: its flags, its help, and its run.
#pragma once

#include <CLI/CLI.hpp>

#include "ledgerwood/verbs/verb.h"

namespace ledgerwood::cli {

class Command {
 public:
  Command(CLI::App& app, const Verb& verb);

  bool chosen() const { return parser_->parsed(); }
  // Throws an InputError for an unknown flag or a stray word, with the nearest flag.
  void check_words() const;
  void run();

 private:
  void add_flag(const Option& option, const std::string& group);

  const Verb& verb_;
  Job job_;
  CLI::App* parser_;
  Pairs given_;
  std::vector<std::string> files_;
  std::string config_;
  bool json_ = false;
};

}  // namespace ledgerwood::cli
