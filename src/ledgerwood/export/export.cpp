#include "ledgerwood/export/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "ledgerwood/analysis/supervised/fitted_model.h"
#include "ledgerwood/base/saved.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/export/onnx_parts.h"
#include "ledgerwood/export/xgboost_model.h"
#include "ledgerwood/model/model_file.h"

namespace ledgerwood {
namespace {

using Format = ExportOptions::Format;

[[noreturn]] void refuse_export(const NotExportable& part, std::string_view format, std::string_view remedy) {
  throw InputError("The model has {}, which cannot be exported{}. {}", part.what(), format, remedy);
}

Json describe_inputs(const std::vector<InputSpec>& inputs, const ExportResult& result, const Context& context) {
  const std::vector<std::string> names = xgboost_names(inputs);
  std::vector<std::string> renamed;
  Json described = Json::array();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Json entry = {{"name", inputs[i].name}};
    if (!inputs[i].categories.empty()) entry["categories"] = inputs[i].categories;
    if (!result.xgboost.empty() && names[i] != inputs[i].name) entry["xgboost_name"] = renamed.emplace_back(names[i]);
    described.push_back(std::move(entry));
  }
  if (!renamed.empty())
    context.notice(fmt::format("XGBoost allows no [, ] or < in a name, so there they are {}.", quoted_list(renamed)));
  return described;
}

}  // namespace

void ExportOptions::declare(OptionSet& options) {
  options.choice("format", format, {"auto", "onnx", "xgboost"},
                 "What to write. Auto is ONNX, and XGBoost JSON as well where the model is one sum of trees.");
}

ExportResult export_subject(const ExportSubject& subject, const ExportOptions& options, const Context& context) {
  if (const auto text = std::ranges::find_if(subject.inputs, &InputSpec::embedded); text != subject.inputs.end()) {
    refuse_export(NotExportable("the text input '{}'", text->source), "",
                  "Fit it without --text, or score it with `ledgerwood score`.");
  }
  ExportResult result;
  try {
    if (options.format != Format::xgboost) result.onnx = onnx_model(subject);
  } catch (const NotExportable& part) {
    refuse_export(part, " as ONNX", "Use `ledgerwood score`, or another kind of model.");
  }
  try {
    if (options.format != Format::onnx) result.xgboost = xgboost_model(subject).dump();
  } catch (const NotExportable& part) {
    if (options.format == Format::xgboost) refuse_export(part, " as XGBoost JSON", "Try --format onnx.");
    context.notice(fmt::format("There is no XGBoost JSON, which cannot hold {}.", part.what()));
  }
  if (subject.model.at("kind") == "forecaster" && subject.model.at("origin") == InputSpec::Origin::figure) {
    context.notice(fmt::format("The graph forecasts every row, even where {} is not meaningful and `score` gives none.",
                               subject.model.at("subject").get<std::string>()));
  }
  result.summary = {{"analysis", "export"},
                    {"classes", subject.classes},
                    {"inputs", describe_inputs(subject.inputs, result, context)},
                    {"notices", context.notices()},
                    {"options", option_values(options)}};
  return result;
}

ExportResult export_model(std::span<const InputFile> files, const ExportOptions& options, const Context& context) {
  if (files.size() != 1) throw InputError("Name one model: ledgerwood export model.lw --out DIR.");
  Json saved = read_model(files[0]);
  const FittedModel fitted = load_fitted_model(saved, files[0]);
  try {
    refuse_other_fields(saved, "target|classes|cost_ratio|schema|typical|distributions|score_distributions|model");
  } catch (const NotExportable& part) {
    refuse_export(part, "", "Score it with `ledgerwood score`.");
  }
  const auto derived = [](const InputSpec& spec) {
    return spec.origin != InputSpec::Origin::column || spec.name != spec.source;
  };
  if (const auto count = std::ranges::count_if(fitted.schema.inputs, derived); count > 0) {
    context.notice(fmt::format("{} computed from the accounts. `ledgerwood ratios FILE --model MODEL` writes them all.",
                               counted(count, "of the model's inputs is", "of the model's inputs are")));
  }
  try {
    ExportResult result =
        export_subject({fitted.schema.inputs, fitted.classes, std::move(saved["model"])}, options, context);
    result.summary["target"] = fitted.target;
    if (fitted.classes.size() == 2) result.summary["threshold"] = fitted.decision.threshold();
    return result;
  } catch (const DamagedModel& error) {
    refuse_damaged_model(files[0].path, error.what());
  }
}

std::vector<OutputFile> output_files(const ExportResult& result, const Context& /*context*/) {
  std::vector<OutputFile> files;
  if (!result.onnx.empty()) files.push_back({"model.onnx", [&](std::ostream& out) { out << result.onnx; }});
  if (!result.xgboost.empty()) files.push_back({"xgboost.json", [&](std::ostream& out) { out << result.xgboost; }});
  files.push_back(json_file("summary.json", result.summary));
  return files;
}

std::string terminal_summary(const ExportResult& result) {
  return fmt::format("Exported a model of {} as {}. summary.json lists them in order.\n",
                     counted(result.summary["inputs"].size(), "input"),
                     result.onnx.empty()      ? "XGBoost JSON"
                     : result.xgboost.empty() ? "ONNX"
                                              : "ONNX and as XGBoost JSON");
}

}  // namespace ledgerwood
