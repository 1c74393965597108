// Every verb. An analysis that is a function of files, options and a context needs only its entry in verbs().
#include <type_traits>

#include "ledgerwood/analysis/dossier/dossier.h"
#include "ledgerwood/analysis/efficiency/efficiency.h"
#include "ledgerwood/analysis/efficiency/type_model.h"
#include "ledgerwood/analysis/embed/embed.h"
#include "ledgerwood/analysis/forecast/forecast.h"
#include "ledgerwood/analysis/inspect.h"
#include "ledgerwood/analysis/ratios.h"
#include "ledgerwood/analysis/risk/screening.h"
#include "ledgerwood/analysis/sample.h"
#include "ledgerwood/analysis/score.h"
#include "ledgerwood/analysis/scoring/streamed.h"
#include "ledgerwood/analysis/train.h"
#include "ledgerwood/analysis/value/value.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/saved.h"
#include "ledgerwood/export/export.h"
#include "ledgerwood/export/model_inputs.h"
#include "ledgerwood/model/model_file.h"
#include "ledgerwood/verbs/project.h"
#include "ledgerwood/verbs/verb.h"

namespace ledgerwood {
namespace {

using Files = std::span<const InputFile>;

// The analysis returns its result, or an Outcome where it has several kinds of result.
template <class Result, class Options>
std::function<VerbRunner(OptionSet&)> runs(Result (*analysis)(Files, const Options&, const Context&),
                                           const Options& defaults = Options()) {
  return [analysis, defaults](OptionSet& set) -> VerbRunner {
    const auto options = std::make_shared<Options>(defaults);
    options->declare(set);
    return [analysis, options](Files files, const Context& context) {
      if constexpr (std::is_same_v<Result, Outcome>) {
        return analysis(files, *options, context);
      } else {
        return Outcome::of(analysis(files, *options, context), context);
      }
    };
  };
}

Outcome run_risk(Files files, const RiskOptions& options, const Context& context) {
  if (options.study.target.empty()) return Outcome::of(screen(files, options, context), context);
  return Outcome::of(assess_risk(files, options, context), context);
}

Outcome run_score(Files files, const ScoreOptions& options, const std::string& out, const Context& context) {
  if (files.size() < 2) throw InputError("Name the model and then the data: ledgerwood score model.lw FILE --out DIR.");
  try {
    const Json saved = read_model(files.front());
    if (TypeModel::is(saved))
      return Outcome::of(place_banks(TypeModel::load(saved), files.subspan(1), options, context), context);
    const FittedModel fitted = load_fitted_model(saved, files.front());
    if (auto streamed = score_in_pieces(fitted, files.subspan(1), options, out, context))
      return Outcome::of(std::move(*streamed), context);
    return Outcome::of(score(fitted, files.subspan(1), options, context), context);
  } catch (const DamagedModel& error) {
    refuse_damaged_model(files.front().path, error.what());
  } catch (const std::bad_alloc&) {
    throw InputError(
        "{}: there is not enough memory. Give one CSV or Parquet file, sorted by firm, or lower --piece-size.",
        files[1].path.string());
  }
}

// A large file's results wait on the disk that they are bound for.
VerbRunner bind_score(OptionSet& set) {
  const auto options = std::make_shared<ScoreOptions>();
  options->declare(set);
  return [options, &set](Files files, const Context& context) {
    return run_score(files, *options, set.find("out").value(), context);
  };
}

Outcome run_ratios(Files files, const ModelInputsOptions& options, const Context& context) {
  if (options.model.empty()) return Outcome::of(compute_ratios(files, options.ratios, context), context);
  try {
    return Outcome::of(model_inputs(files, options, context), context);
  } catch (const DamagedModel& error) {
    refuse_damaged_model(options.model, error.what());
  }
}

VerbRunner bind_dossier(OptionSet& set) {
  const auto options = std::make_shared<DossierOptions>();
  options->declare(set);
  return [options, &set](Files folders, const Context& context) {
    options->out = set.find("out").value().get<std::string>();
    std::vector<Findings> findings = read_findings(folders, context);
    std::vector<std::filesystem::path> inputs;
    inputs.reserve(findings.size());
    for (const Findings& each : findings) inputs.push_back(each.folder / "summary.json");
    Outcome outcome = Outcome::of(make_dossier(std::move(findings), *options, context), context);
    outcome.inputs = std::move(inputs);
    return outcome;
  };
}

VerbRunner bind_project(OptionSet& set) {
  return [&set](Files files, const Context& context) {
    if (files.size() != 1) throw InputError("Name one project file. It names the data.");
    return run_project(files.front().path, set, context);
  };
}

Sample run_sample(Files /*files*/, const SampleOptions& options, const Context& context) {
  return simulate_accounts(options, context);
}

}  // namespace

std::span<const Verb> verbs() {
  static const std::vector<Verb> all{
      {"distress", "FILE...", "Bankruptcy risk: a validated model, a probability for each firm, and a report.",
       "ledgerwood distress accounts.csv --target failed --out out/distress", runs(run_risk, RiskOptions(kDistress))},
      {"fraud", "FILE...", "Statement fraud: a validated model, a review list, and a report.",
       "ledgerwood fraud accounts.csv --target misstated --out out/fraud", runs(run_risk, RiskOptions(kFraud))},
      {"forecast", "FILE...", "Next year's return on equity, or any column or ratio, with intervals and a report.",
       "ledgerwood forecast income.csv balance.csv --target roe --out out/forecast", runs(forecast)},
      {"value", "FILE...", "Each firm's fair value from other firms' multiples, with its peers and a report.",
       "ledgerwood value accounts.csv --price Price --shares Shares --out out/value", runs(value_firms)},
      {"efficiency", "FILE...", "Bank efficiency: scores, targets, peers, productivity change, types and a report.",
       "ledgerwood efficiency banks.csv --inputs equity,staff_expense --outputs operating_income --out out/efficiency",
       runs(assess_efficiency)},
      {"run", "PROJECT.toml", "Run the analyses that a project file lists, and write their dossier.",
       "ledgerwood run project.toml", bind_project, true},
      {"dossier", "DIR...", "Join the results of analyses by firm: a watchlist, and a page for each firm.",
       "ledgerwood dossier out/distress out/forecast out/ratios --out out/dossier", bind_dossier},
      {"train", "FILE...", "Fit one model to every labelled row, with no validation.",
       "ledgerwood train accounts.csv --target failed --learner boost --set max_depth=4 --out out/model", runs(train)},
      {"score", "MODEL FILE...", "Apply a saved model to new rows.",
       "ledgerwood score out/distress/model.lw new_accounts.csv --explain --out out/scores", bind_score},
      {"export", "MODEL", "Write a saved model as ONNX and as XGBoost JSON.",
       "ledgerwood export out/distress/model.lw --out out/export", runs(export_model)},
      {"embed", "FILE...", "Write the tokens and BERT embedding of each distinct text in a column.",
       "ledgerwood embed firms.csv --text description --out out/embed", runs(embed_texts)},
      {"sample", "", "Write a simulated panel of company accounts.", "ledgerwood sample --out out/sample",
       runs(run_sample)},
      {"inspect", "FILE...", "Show how the files are read, what they hold, and what to run next.",
       "ledgerwood inspect accounts.xlsx --out out/inspect", runs(inspect)},
      {"ratios", "FILE...", "Compute trailing items, ratios and classic scores from statements.",
       "ledgerwood ratios income.csv balance.csv --out out/ratios", runs(run_ratios)}};
  return all;
}

}  // namespace ledgerwood
