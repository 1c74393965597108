#include "ledgerwood/analysis/score.h"

#include <fmt/format.h>

#include <ranges>

#include "ledgerwood/analysis/forecast/forecaster.h"
#include "ledgerwood/analysis/outputs.h"
#include "ledgerwood/analysis/value/peers.h"
#include "ledgerwood/analysis/value/saved_valuer.h"
#include "ledgerwood/analysis/what_if.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/report/format.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

// With fewer rows, chance alone moves the index past its limits.
constexpr std::size_t kRowsForDrift = 200;

const SavedValuer* valuer_of(const FittedModel& fitted) { return dynamic_cast<const SavedValuer*>(fitted.model.get()); }

std::string_view unit_name(const FittedModel& fitted) {
  if (valuer_of(fitted) != nullptr) return "log fair value";
  const ScoreUnit unit = fitted.model->unit();
  return unit == ScoreUnit::log_odds      ? "log-odds"
         : unit == ScoreUnit::probability ? "probability"
                                          : "units of the target";
}

void add_classes(Table& table, const FittedModel& fitted, const std::vector<double>& shares) {
  const std::size_t rows = table.rows();
  std::vector<std::string> likeliest;
  likeliest.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    likeliest.push_back(fitted.classes[std::ranges::max(all_rows(fitted.classes.size()), {},
                                                        [&](Row k) { return shares[k * rows + row]; })]);
  }
  table.columns.push_back(Column::of_text("prediction", likeliest));
  for (const auto [label, share] : std::views::zip(fitted.classes, shares | std::views::chunk(rows))) {
    table.columns.push_back(Column::of_numbers("probability_" + label, {share.begin(), share.end()}));
  }
}

// The label, where the file has one that reads as it did in training.
Column actual_column(const FittedModel& fitted, const Accounts& accounts) {
  const std::size_t rows = accounts.table.rows();
  const Column* label = accounts.table.find(fitted.target);
  Column actual = label == nullptr ? Column::of_numbers("", std::vector(rows, kMissing)) : *label;
  if (label != nullptr && fitted.classes.size() == 2)
    actual = Column::of_numbers("", known_outcomes(*label, fitted.classes));
  actual.name = "actual";
  return actual;
}

// With several classes, each row appears once for each.
Table explain(const FittedModel& fitted, const Inputs& inputs, const std::vector<double>& raw_scores,
              Table& predictions, const Context& context) {
  const int outputs = fitted.model->outputs();
  Table table{.columns = {{.name = "row"}, {.name = "base"}}};
  std::vector<std::string> classes;
  for (int output = 0; output < outputs; ++output) {
    const Explanation explanation = fitted.model->explain(inputs, output, context);
    table.columns[0].numbers.append_range(predictions.columns[0].numbers);
    table.columns[1].numbers.resize(table.rows(), explanation.base);
    for (std::size_t i = 0; i < explanation.contributions.size(); ++i) {
      const std::string& name = explanation.inputs.columns[i].name;
      if (output == 0)
        table.columns.push_back({.name = listed(name, "row|base|raw_score|class") ? name + " (input)" : name});
      table.columns[2 + i].numbers.append_range(explanation.contributions[i]);
    }
    if (outputs > 1) {
      classes.resize(table.rows(), fitted.classes[output]);
    } else {
      Reasons reasons(inputs.rows, fitted.model->unit());
      reasons.record(all_rows(inputs.rows), explanation, fitted.typical);
      predictions.columns.append_range(reasons.columns());
    }
  }
  table.columns.push_back(Column::of_numbers("raw_score", raw_scores));
  if (outputs > 1) table.columns.insert(table.columns.begin() + 1, Column::of_text("class", classes));
  return table;
}

Json measure_drift(const FittedModel& fitted, const Inputs& inputs, std::span<const double> predictions,
                   const Context& context) {
  if (inputs.rows < kRowsForDrift) return nullptr;
  std::vector<std::pair<double, std::string>> indices(inputs.columns.size());
  context.parallel_for(indices.size(), [&](std::size_t i) {
    indices[i] = {fitted.distributions[i].stability_index(inputs.columns[i]), inputs.columns[i].name};
  });
  std::ranges::stable_sort(indices, std::greater(), &std::pair<double, std::string>::first);
  const Input scores = score_input(predictions.first(inputs.rows));
  const double of_score =
      std::ranges::min(fitted.score_distributions | std::views::transform([&](const Distribution& before) {
                         return before.stability_index(scores);
                       }));
  Json drift = {{"score_psi", of_score}, {"verdict", stability_verdict(of_score)}, {"input_psi", Json::object()}};
  std::vector<std::string> shifted;
  for (const auto& [index, name] : indices) {
    drift["input_psi"][name] = index;
    if (stability_verdict(index) == "shifted") shifted.push_back(name);
  }
  if (!shifted.empty()) {
    context.notice(fmt::format("Drift: {} moved far from training, with a PSI over 0.25: {}.",
                               counted(shifted.size(), "input"), quoted_list(shifted, 5)));
  }
  return drift;
}

ScoreResult score_accounts(const FittedModel& fitted, const Schema& schema, const Accounts& accounts,
                           const ScoreOptions& options, const Context& context) {
  const Inputs inputs = schema.read(accounts, context);
  const Rows empty = rows_where(inputs.rows, [&](Row row) {
    return std::ranges::all_of(inputs.columns, [row](const Input& input) { return std::isnan(input.view()[row]); });
  });
  if (!empty.empty()) {
    context.notice(fmt::format("Every input is missing in {}, first in row {}. Such a score says nothing of the firm.",
                               counted(empty.size(), "row"), accounts.row[empty.front()]));
  }
  const Model& model = *fitted.model;
  const SavedValuer* valuer = valuer_of(fitted);
  const PricedRows priced = valuer != nullptr ? valuer->rows_of(accounts, inputs, context) : PricedRows();
  const std::vector<double> raw_scores = model.raw_scores(valuer != nullptr ? priced.data.inputs : inputs, context);
  const std::vector<double> predictions = predictions_from(raw_scores, model.unit(), model.outputs());

  ScoreResult result{.predictions = {.columns = row_columns(accounts)}};
  result.summary = {{"analysis", "score"},
                    {"data", describe_data(accounts)},
                    {"target", fitted.target},
                    {"raw_score_unit", unit_name(fitted)}};
  std::vector<Column>& columns = result.predictions.columns;
  if (const auto* forecaster = dynamic_cast<const Forecaster*>(&model)) {
    columns.append_range(forecaster->columns(accounts, inputs, context));
  } else if (valuer != nullptr) {
    valuer->add_values(result, accounts, priced, fitted.typical, options, context);
  } else {
    if (model.outputs() > 1) {
      add_classes(result.predictions, fitted, predictions);
    } else {
      columns.push_back(Column::of_numbers("prediction", predictions));
    }
    columns.push_back(actual_column(fitted, accounts));
  }
  if (fitted.classes.size() == 2) {
    const Decision decision = std::isnan(options.decision.cost_ratio) ? fitted.decision : options.decision;
    columns.append_range(decision_columns(predictions, decision));
    result.summary["threshold"] = decision.threshold();
    result.summary["flagged"] = std::ranges::count(columns.back().numbers, 1.0);
  }
  if (options.explain && valuer == nullptr)
    result.contributions = explain(fitted, inputs, raw_scores, result.predictions, context);
  // Under a scenario the column that was set has drifted by design.
  if (options.what_if.empty()) result.summary["drift"] = measure_drift(fitted, inputs, predictions, context);
  return result;
}

}  // namespace

void ScoreOptions::declare(OptionSet& options) {
  options.flag("explain", explain, "Also write contributions.csv, and three reasons for each row.");
  options.pairs("what_if", what_if,
                "Score as if a column had this value in every row, such as state_share=0.3. May be repeated.");
  declare_peers(peers, options);
  declare_decision(decision, options);
  options.text("id", accounts.id, "The column that names the firm, if it is not the one in training.");
  options.text("time", accounts.time, "The column of periods, if it is not the one in training.");
  options.list("on", accounts.on, "The columns to join several files on, instead of the firm and period.");
  options.choice("flows", accounts.accounting.flows, {"auto", "quarter", "ytd", "trailing"},
                 "What the flows in a row cover, if not the same as in training. Yearly figures are trailing.");
  options.text("text_model", text_model, "Where the text model of training now is: a Hugging Face name or a folder.");
  accounts.reading.declare(options);
}

ScoreResult score(const FittedModel& fitted, std::span<const InputFile> files, const ScoreOptions& options,
                  const Context& context) {
  AccountsOptions reading = options.accounts;
  if (!fitted.classes.empty()) reading.reading.text_columns.push_back(fitted.target);
  Schema schema = fitted.schema;
  for (MappedItem& item : schema.mapping.items) {
    if (reading.accounting.flows == Span::automatic || !find_item(item.id)->flow()) continue;
    for (Source& source : item.sources) source.span = reading.accounting.flows;
  }
  if (!options.text_model.empty()) {
    if (!schema.encoder) throw InputError("--text-model has no effect, as this model reads no text. Leave it out.");
    schema.encoder = TextEncoder::load(schema.encoder->save(), options.text_model);
  }
  const Accounts accounts = schema.load_files(files, reading, context);
  ScoreOptions as_is = options;
  as_is.explain = options.explain && options.what_if.empty();
  as_is.what_if.clear();
  ScoreResult result = score_accounts(fitted, schema, accounts, as_is, context);
  if (!options.what_if.empty()) {
    const Accounts supposed = schema.load_files(files, reading, context,
                                                [&](Table& table) { apply_scenario(table, options.what_if, schema); });
    ScoreResult scenario = score_accounts(fitted, schema, supposed, options, context);
    scenario.summary["what_if"] = compare_with_as_is(scenario.predictions, result.predictions);
    scenario.summary["data"] = result.summary["data"];
    scenario.summary["drift"] = result.summary["drift"];
    result = std::move(scenario);
  }
  result.summary["notices"] = context.notices();
  result.summary["options"] = option_values(options);
  return result;
}

std::vector<OutputFile> output_files(const ScoreResult& result, const Context& context) {
  std::vector<OutputFile> files{csv_file("predictions.csv", result.predictions, context),
                                json_file("summary.json", result.summary)};
  if (result.contributions.rows() > 0) files.push_back(csv_file("contributions.csv", result.contributions, context));
  if (result.peers.rows() > 0) files.push_back(csv_file("peers.csv", result.peers, context));
  return files;
}

std::string terminal_summary(const ScoreResult& result) {
  const Json& summary = result.summary;
  std::string text = fmt::format("Scored {} for '{}'.\n", counted(result.predictions.rows(), "row"),
                                 summary["target"].get<std::string>());
  if (result.peers.rows() > 0) text += values_text(result.predictions);
  if (summary.contains("flagged")) {
    text += fmt::format("Flagged {} above a probability of {}.\n", with_commas(summary["flagged"]),
                        percent(summary["threshold"]));
  }
  if (const Json& drift = summary["drift"]; !drift.is_null()) {
    text += fmt::format("Drift of the score from training: PSI {} ({}).\n", fixed(drift["score_psi"]),
                        drift["verdict"].get<std::string>());
  }
  if (summary.contains("what_if")) {
    if (const Json moved = summary["what_if"].value("difference", Json::object());
        moved.value("mean", Json()).is_number())
      text += fmt::format("Under the scenario the prediction moves by {} on average.\n", readable(moved["mean"]));
    text += fmt::format("{}\n", kWhatIfCaution);
  }
  if (result.contributions.rows() > 0)
    text += fmt::format("Contributions are in {}.\n", summary["raw_score_unit"].get<std::string>());
  return text;
}

}  // namespace ledgerwood
