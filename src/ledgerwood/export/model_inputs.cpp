#include "ledgerwood/export/model_inputs.h"

#include <fmt/format.h>

#include <cmath>

#include "ledgerwood/analysis/outputs.h"
#include "ledgerwood/analysis/supervised/fitted_model.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

Column column_of(const Input& input) {
  if (!input.is_category()) return Column::of_numbers(input.name, {input.view().begin(), input.view().end()});
  Column column{.name = input.name, .kind = Column::Kind::text, .levels = *input.categories};
  for (const float code : input.view()) column.codes.push_back(std::isnan(code) ? -1 : static_cast<int>(code));
  return column;
}

}  // namespace

void ModelInputsOptions::declare(OptionSet& options) {
  options.text("model", model, "A model.lw: write its inputs instead, as the model that `export` writes takes them.");
  ratios.declare(options);
}

ModelInputs model_inputs(std::span<const InputFile> files, const ModelInputsOptions& options, const Context& context) {
  const Json given = option_values(options);
  const Json usual = option_values(ModelInputsOptions());
  const Json reading = option_values(ReadOptions());
  for (const auto& [name, value] : given.items()) {
    if (value.dump() == usual[name].dump() || reading.contains(name) || listed(name, "model|id|time|on")) continue;
    throw InputError("With --model, the model says what is computed, for every row. Leave out option '{}'.", name);
  }
  const Schema schema = FittedModel::open({options.model}).schema;
  if (schema.encoder)
    throw InputError("{}: the model reads text, so it cannot be exported. Use `ledgerwood score`.", options.model);
  const Accounts accounts = schema.load_files(files, options.ratios.accounts, context);
  ModelInputs result;
  for (const Input& input : schema.read(accounts, context).columns) result.table.columns.push_back(column_of(input));
  std::vector<Column> keys = row_columns(accounts);
  for (Column& key : keys) key.name = result.table.unused_name(key.name);
  result.table.columns.insert_range(result.table.columns.begin(), keys);
  result.summary = {{"analysis", "ratios"},
                    {"data", describe_data(accounts)},
                    {"inputs", schema.inputs.size()},
                    {"notices", context.notices()},
                    {"options", given}};
  return result;
}

std::vector<OutputFile> output_files(const ModelInputs& result, const Context& context) {
  return {csv_file("ratios.csv", result.table, context), json_file("summary.json", result.summary)};
}

std::string terminal_summary(const ModelInputs& result) {
  return fmt::format("{} of the model's {}.\n", counted(result.table.rows(), "row"),
                     counted(result.summary["inputs"], "input"));
}

}  // namespace ledgerwood
