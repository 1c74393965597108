#include "ledgerwood/analysis/efficiency/type_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ledgerwood/analysis/catalogue.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/saved.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/model/model_file.h"

namespace ledgerwood {
namespace {

// Steps in periods that the model has no frontier for get no factors.
std::vector<FiveFactors> factors_on_joining(const TypeModel& model, const Banks& banks, const Context& context) {
  const UnitPanel own = model.rule.panel_of(banks);
  const std::set<std::int32_t> known(std::from_range, model.frontiers.period);
  const std::vector<Rows> histories = rows_by_period(banks.panel().firm);
  std::vector<FiveFactors> factors(banks.steps.size());
  context.parallel_for(histories.size(), [&](std::size_t bank) {
    UnitPanel joined = model.frontiers;
    Rows steps;
    for (const Row row : histories[bank]) {
      if (!known.contains(own.period[row])) continue;
      const auto place = static_cast<Row>(joined.period.size());
      joined.units.values.append_range(own.units[row]);
      joined.period.push_back(own.period[row]);
      const auto step = std::ranges::lower_bound(own.steps, row, {}, &PeriodStep::after);
      if (step == own.steps.end() || step->after != row || !known.contains(own.period[step->before])) continue;
      joined.steps.push_back({place - 1, place});
      steps.push_back(step - own.steps.begin());
    }
    const std::vector<FiveFactors> found = model.rule.factors(joined, model.schema, context);
    for (std::size_t i = 0; i < steps.size(); ++i) factors[steps[i]] = found[i];
  });
  return factors;
}

// Of the raw score of the cluster that each bank was given.
Table placing_contributions(const Placer& placer, const std::vector<Profile>& profiles,
                            const std::vector<int>& clusters, const Context& context) {
  const std::vector<double> zeros(profiles.size());
  Table table{.columns = {Column::of_numbers("base", zeros)}};
  for (const FactorName& factor : kFactors) table.columns.push_back(Column::of_numbers(factor.column, zeros));
  for (int label = 0; placer.model && label < std::ssize(placer.labels); ++label) {
    const Rows given = rows_where(clusters.size(), [&](Row bank) { return clusters[bank] == placer.labels[label]; });
    if (given.empty()) continue;
    // Two classes share one score, which is the second one's.
    const bool shared = placer.labels.size() == 2;
    const double sign = shared && label == 0 ? -1 : 1;
    const Explanation why =
        placer.model->explain(Placer::inputs_of(take(profiles, given)), shared ? 0 : label, context);
    for (const Row bank : given) table.columns[0].numbers[bank] = sign * why.base;
    for (const auto [input, parts] : std::views::zip(why.inputs.columns, why.contributions)) {
      if (table.find(input.name) == nullptr) table.columns.push_back(Column::of_numbers(input.name, zeros));
      Column& column = *table.find(input.name);
      for (std::size_t i = 0; i < given.size(); ++i) column.numbers[given[i]] = sign * parts[i];
    }
  }
  std::vector<double> sums = zeros;
  for (const Column& column : table.columns) std::ranges::transform(sums, column.numbers, sums.begin(), std::plus());
  table.columns.push_back(Column::of_numbers("raw_score", std::move(sums)));
  return table;
}

}  // namespace

TypeModel TypeModel::of(const Banks& banks, const Productivity& productivity, const Types& types,
                        const Context& context) {
  const UnitPanel& panel = productivity.panel;
  const Rows rows = productivity.rule.frontier_rows(panel, banks.schema, context);
  return {banks.schema,
          productivity.rule,
          {panel.units.take(rows), take(panel.period, rows)},
          types.centre,
          {std::from_range, types.clusters | std::views::transform(&BankCluster::type)},
          types.placer};
}

bool TypeModel::is(const Json& saved) { return saved.contains("frontiers"); }

void TypeModel::write(std::ostream& out) const {
  write_model_file({{"schema", schema.save()},
                    {"sustainable", rule.sustainable},
                    {"base", rule.base},
                    {"orientation", rule.orientation},
                    {"frontiers", frontiers.units.values},
                    {"periods", frontiers.period},
                    {"centre", centre},
                    {"types", types},
                    {"labels", placer.labels},
                    {"model", placer.model ? placer.model->save() : Json()}},
                   out);
}

TypeModel TypeModel::load(const Json& saved) try {
  // Field by field: GCC frees a nested aggregate twice if a later initialiser throws.
  TypeModel model{BankSchema::load(saved.at("schema"))};
  model.rule = {saved.at("sustainable"), saved.at("base"), saved.at("orientation")};
  saved.at("periods").get_to(model.frontiers.period);
  saved.at("centre").get_to(model.centre);
  saved.at("types").get_to(model.types);
  saved.at("labels").get_to(model.placer.labels);
  if (!saved.at("model").is_null()) model.placer.model = load_model(saved.at("model"));
  const BankSchema& schema = model.schema;
  const std::size_t carries = model.rule.sustainable ? schema.carries : 0;
  const UnitSet& units = model.frontiers.units = {schema.inputs + carries, schema.outputs + carries,
                                                  model.rule.sustainable ? schema.bads() : 0, saved.at("frontiers")};
  check_saved(!units.values.empty() && units.values.size() == units.width() * model.frontiers.period.size(),
              "its frontiers");
  const std::vector<int>& labels = model.placer.labels;
  check_saved(
      std::ranges::equal(labels, all_rows(model.types.size()), [](int a, Row b) { return std::cmp_equal(a, b); }) &&
          !labels.empty() && std::ranges::max(model.types) <= BankType::unclassified &&
          (!model.placer.model || model.placer.model->outputs() == (labels.size() == 2 ? 1 : std::ssize(labels))),
      "its types");
  return model;
} catch (const Json::exception& error) {
  throw DamagedModel(error.what());
}

ScoreResult place_banks(const TypeModel& model, std::span<const InputFile> files, const ScoreOptions& options,
                        const Context& context) {
  if (!options.what_if.empty())
    throw InputError("--what-if does not apply to a model of bank types. Change the figures in the file instead.");
  AccountsOptions reading = model.schema.for_reading(options.accounts);
  reading.mapping = model.schema.mapping;
  const Table read = read_tables(files, reading, context);
  const Banks banks = banks_like(model.schema, read, reading, context);
  const Panel& panel = banks.panel();
  if (!panel.has_firms() || !panel.has_time()) {
    throw InputError("{}: a bank's type comes from its history, so name the bank with --id and the period with --time.",
                     read.source);
  }
  std::vector<Profile> profiles = bank_profiles(banks, factors_on_joining(model, banks, context));
  const Rows placed = rows_where(profiles.size(), [&](Row bank) { return !std::isnan(profiles[bank][0]); });
  const std::vector<Profile> means = profiles = take(profiles, placed);
  for (Profile& profile : profiles) std::ranges::transform(profile, model.centre, profile.begin(), std::minus());
  const auto [clusters, probabilities] = model.placer.place(profiles, context);

  // Every row read is listed, with its bank's type, even one that was set aside as a repeat.
  reading.id = panel.id_column;
  reading.time = panel.time_column;
  reading.keep_every_row = true;
  const Accounts every = accounts_of(read, reading, Context(1));
  const std::vector<std::string> names = take(panel.firm_names, placed);
  Rows places;
  for (const std::int32_t firm : every.panel.firm) {
    const auto found = std::ranges::equal_range(names, every.panel.firm_names[firm]);
    places.push_back(found.empty() ? kNoRow : static_cast<Row>(found.begin() - names.begin()));
  }
  const auto [first, last] = std::ranges::minmax(model.frontiers.period);
  const std::string unplaced = fmt::format("it has no productivity index within the model's frontiers, of {} to {}",
                                           panel.period_text(first), panel.period_text(last));
  ScoreResult result{.predictions = {.columns = row_columns(every)}};
  std::vector<Column>& columns = result.predictions.columns;
  const auto add = [&](const Column& by_bank) { columns.push_back(by_bank.take(places)); };
  add(column_from("prediction", clusters, [&](int cluster) { return name_of(model.types[cluster]).code; }));
  add(column_from("cluster", clusters, [](int cluster) { return cluster + 1; }));
  add(Column::of_numbers("probability", probabilities));
  for (std::size_t f = 0; f < kFactors.size(); ++f)
    add(column_from(kFactors[f].column, means, [f](const Profile& profile) { return std::exp(profile[f]); }));
  columns.push_back(column_from("reason", places, [&](Row place) { return place == kNoRow ? unplaced.c_str() : ""; }));
  if (options.explain) {
    result.contributions = placing_contributions(model.placer, profiles, clusters, context).take(places);
    result.contributions.columns.insert(result.contributions.columns.begin(), columns.front());
  }
  if (const std::size_t others = panel.firm_names.size() - placed.size(); others > 0)
    context.notice(fmt::format("There is no type for {}: {}.", counted(others, "bank"), unplaced));
  if (const auto later = std::ranges::count_if(banks.period, [&](std::int32_t period) { return period > last; });
      later > 0) {
    context.notice(
        fmt::format("The model has no frontier after {}, so it leaves out {}. Run efficiency again to use them.",
                    panel.period_text(last), counted(later, "row")));
  }
  result.summary = {{"analysis", "score"},
                    {"data", describe_data(every)},
                    {"target", "type"},
                    {"raw_score_unit", "the raw score of the bank's cluster"},
                    {"drift", nullptr},
                    {"notices", context.notices()},
                    {"options", option_values(options)}};
  return result;
}

}  // namespace ledgerwood
