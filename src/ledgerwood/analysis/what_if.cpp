#include "ledgerwood/analysis/what_if.h"

#include <algorithm>
#include <functional>

#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/io/cell.h"
#include "ledgerwood/math/statistics.h"

namespace ledgerwood {
namespace {

double scenario_number(const std::string& name, const std::string& value) {
  if (spells_missing(value)) return kMissing;
  const Amount amount = parse_amount(value);
  if (!amount.valid()) throw InputError("--what-if: column '{}' holds numbers, and '{}' is not one.", name, value);
  return amount.with_point ? *amount.with_point : *amount.with_comma;
}

void check_category(const InputSpec& spec, const std::string& value) {
  if (spec.categories.empty() || value.empty() || usual_meaning(value) ||
      std::ranges::contains(spec.categories, category_key(value), category_key))
    return;
  throw InputError("--what-if: the model was not trained on '{}' in column '{}'. It knows {}.", value, spec.source,
                   quoted_list(spec.categories, 10));
}

}  // namespace

void apply_scenario(Table& table, const Pairs& scenario, const Schema& schema) {
  for (const auto& [name, value] : scenario) {
    Column& column = *table.find(table.require(name, "--what-if").name);
    const auto is_it = [&](const std::string& source) { return table.find(source) == &column; };
    const auto spec = std::ranges::find_if(schema.inputs, [&](const InputSpec& input) {
      return input.origin == InputSpec::Origin::column && is_it(input.source);
    });
    const bool used = spec != schema.inputs.end();
    if (!used && std::ranges::none_of(schema.mapping.columns(), is_it))
      throw InputError("--what-if names '{}', which the model does not use. Choose one of its inputs.", column.name);
    if (used && !spec->is_number()) {
      check_category(*spec, value);
      column = Column::of_text(column.name, std::vector(column.size(), value));
    } else {
      column.numbers.assign(column.size(), scenario_number(column.name, value));
      column.kind = Column::Kind::number;
    }
  }
}

void compare_with_as_is(Table& scenario, const Table& as_is) {
  for (const Column& real : as_is.columns) {
    if (real.name.starts_with("actual")) *scenario.find(real.name) = real;
    const bool of_class = real.name.starts_with("probability_");
    if (!of_class && !real.name.starts_with("prediction")) continue;
    std::vector<double> differences = scenario.find(real.name)->numbers;
    scenario.columns.emplace_back(real).name += "_as_is";
    if (real.kind != Column::Kind::number) continue;
    std::ranges::transform(differences, real.numbers, differences.begin(), std::minus());
    const std::string name = "difference" + real.name.substr(std::min(real.name.find('_'), real.name.size()));
    scenario.columns.push_back(Column::of_numbers(name, std::move(differences)));
  }
}

Json describe_differences(const Table& compared) {
  Json summary = {{"caution", kWhatIfCaution}};
  for (const Column& column : compared.columns) {
    if (!column.name.starts_with("difference")) continue;
    const std::vector<double> known = present_values(column.numbers);
    summary[column.name] = {{"mean", mean(known)}, {"median", quantile(known, 0.5)}};
  }
  return summary;
}

}  // namespace ledgerwood
