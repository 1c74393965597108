// `embed`: the tokens and embedding of each distinct text, as --text gives them to a model.
#pragma once

#include "ledgerwood/analysis/accounts.h"
#include "ledgerwood/io/output_folder.h"
#include "ledgerwood/text/encoder.h"

namespace ledgerwood {

struct EmbedOptions {
  void declare(OptionSet& options);

  std::string text;
  EncoderOptions encoder;
  AccountsOptions accounts;
};

struct EmbedResult {
  Table embeddings;  // a row for each distinct text
  Json summary;
};

EmbedResult embed_texts(std::span<const InputFile> files, const EmbedOptions& options, const Context& context);

// The files refer to the result and the context.
std::vector<OutputFile> output_files(const EmbedResult& result, const Context& context);
std::string terminal_summary(const EmbedResult& result);

}  // namespace ledgerwood
