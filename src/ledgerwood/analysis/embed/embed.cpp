#include "ledgerwood/analysis/embed/embed.h"

#include <fmt/ranges.h>

#include <cmath>

#include "ledgerwood/analysis/outputs.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/math/matrix.h"

namespace ledgerwood {

void EmbedOptions::declare(OptionSet& options) {
  options.text("text", text, "The column of texts.");
  encoder.declare(options);
  accounts.reading.declare(options);
}

EmbedResult embed_texts(std::span<const InputFile> files, const EmbedOptions& options, const Context& context) {
  if (options.text.empty()) throw InputError("Name the column of texts with --text.");
  AccountsOptions reading = options.accounts;
  reading.reading.text_columns.push_back(options.text);
  const Table table = read_tables(files, reading, context);
  TextEncoder encoder(options.encoder);
  const Input input = encoder.read(options.text, table.require(options.text, "--text"), context);
  const std::vector<std::string>& texts = *input.categories;

  std::vector<double> first_rows(texts.size());
  for (std::size_t row = table.rows(); row > 0; --row) {
    if (const float code = input.view()[row - 1]; !std::isnan(code)) first_rows[static_cast<Row>(code)] = row;
  }
  std::vector<double> unknown;
  std::vector<std::string> ids;
  for (const Tokens& tokens : encoder.tokenize(texts, context)) {
    unknown.push_back(static_cast<double>(tokens.unknown));
    ids.push_back(fmt::to_string(fmt::join(tokens.ids, " ")));
  }
  Table embeddings{.columns = {Column::of_numbers("row", std::move(first_rows)), Column::of_text("text", texts),
                               Column::of_text("token_ids", ids),
                               Column::of_numbers("unknown_tokens", std::move(unknown))}};
  for (std::size_t c = 0; c < input.embeddings->columns(); ++c) {
    std::vector<double> values(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) values[i] = (*input.embeddings)[i][c];
    embeddings.columns.push_back(Column::of_numbers(fmt::format("embedding_{}", c + 1), std::move(values)));
  }
  return {std::move(embeddings),
          {{"analysis", "embed"},
           {"text_model", encoder.save()["pinned"]},
           {"notices", context.notices()},
           {"options", option_values(options)}}};
}

std::vector<OutputFile> output_files(const EmbedResult& result, const Context& context) {
  return {csv_file("embeddings.csv", result.embeddings, context), json_file("summary.json", result.summary)};
}

std::string terminal_summary(const EmbedResult& result) {
  return fmt::format("Embedded {} with {}.\n", counted(result.embeddings.rows(), "distinct text"),
                     result.summary["text_model"].get<std::string>());
}

}  // namespace ledgerwood
