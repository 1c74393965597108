#include "ledgerwood/analysis/dossier/findings.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <ranges>

#include "ledgerwood/base/error.h"
#include "ledgerwood/io/folder_update.h"
#include "ledgerwood/io/read.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

namespace fs = std::filesystem;

// In the order that a firm's page shows them.
constexpr auto kAnalysisKinds = std::to_array<AnalysisKind>({
    {"distress", "Failure risk", "predictions.csv", "review.csv", "prediction|grade|flag|reason_1"},
    {"fraud", "Fraud risk", "predictions.csv", "review.csv", "prediction|grade|flag|reason_1"},
    {"score", "Score", "predictions.csv", "", "prediction|grade|flag|lower|upper"},
    {"forecast", "Forecast", "predictions.csv", "outlook.csv", "current|prediction|lower|upper"},
    {"value", "Fair value", "predictions.csv", "values.csv|peers.csv", "prediction|actual|lower|upper"},
    {"efficiency", "Efficiency", "scores.csv", "productivity.csv|types.csv|peers.csv", "score|status"},
    {"ratios", "Ratios", "ratios.csv", "reasons.csv", "roe|liabilities_to_assets|altman_z|altman_z_zone"},
});

// Null for results that a dossier has no place for, such as a model's inputs or the types of new banks.
const AnalysisKind* kind_of(const Json& summary) {
  const std::string verb = summary.value("analysis", "");
  if ((verb == "ratios" && !summary.contains("figures")) || (verb == "score" && !summary.contains("target")))
    return nullptr;
  const auto found = std::ranges::find(kAnalysisKinds, verb, &AnalysisKind::verb);
  return found == kAnalysisKinds.end() ? nullptr : &*found;
}

bool wanted_by(const AnalysisKind& kind, std::string_view file) {
  return file == kind.main_file || listed(file, kind.other_files);
}

// Null where the folder has no summary.
Json summary_in(const fs::path& folder) {
  const fs::path file = folder / "summary.json";
  std::ifstream in(file);
  if (!in) return nullptr;
  // Copying a document recurses, and ours are never so deep.
  const auto shallow = [](int depth, Json::parse_event_t, const Json&) { return depth < 64; };
  Json summary = Json::parse(in, shallow, /*allow_exceptions=*/false);
  if (!summary.is_object() || !summary["analysis"].is_string())
    throw InputError("{}: it is damaged, or is not Ledgerwood's. Run that analysis again.", file.string());
  return summary;
}

std::shared_ptr<const Table> read_result_table(const fs::path& file, const Findings& findings, const Context& context) {
  const ReadOptions options{.text_columns = {"id", "name", "industry", "peer_id", "peer_name", "held_out_in", "grade"}};
  Contents contents;
  read_file({file}, options, contents, context);
  if (contents.tables.size() != 1) throw InputError("{}: it is not one table. Run that analysis again.", file.string());
  const auto table = std::make_shared<Table>(std::move(contents.tables.front().table));
  // A file that was saved again may spell its names in another case or with spaces.
  std::vector<std::string> names = {"id",     "time",     "row",      "name",    "industry",
                                    "actual", "reason_1", "reason_2", "reason_3"};
  for (const auto name : std::views::split(findings.kind->watched, '|')) names.emplace_back(std::string_view(name));
  for (const Json& figure : findings.summary.value("figures", Json::array())) names.push_back(figure.value("name", ""));
  for (const std::string& name : names) {
    if (Column* column = table->find(name)) column->name = name;
  }
  return table;
}

Findings read_folder(const fs::path& folder, Json summary, const Context& context) {
  Findings findings{folder, kind_of(summary), std::move(summary)};
  findings.has_report = fs::exists(folder / "report.html");
  const std::string main_file(findings.kind->main_file);
  findings.tables[main_file] = read_result_table(folder / main_file, findings, context);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string file = entry.path().filename().string();
    if (!listed(file, findings.kind->other_files)) continue;
    try {
      findings.tables[file] = read_result_table(entry.path(), findings, context);
    } catch (const InputError& error) {
      context.notice(fmt::format("The dossier does without {}", error.what()));
    }
  }
  return findings;
}

std::vector<fs::path> result_folders(const fs::path& named) {
  if (!fs::exists(named)) throw InputError("{}: no such folder. Name the --out of an analysis.", named.string());
  const fs::path folder = fs::is_directory(named) ? fs::canonical(named) : fs::canonical(named).parent_path();
  if (Json summary = summary_in(folder); !summary.is_null() && summary["analysis"] != "dossier") return {folder};
  std::vector<fs::path> inside;
  if (fs::is_directory(named)) {
    std::ranges::copy_if(fs::directory_iterator(folder), std::back_inserter(inside), [](const fs::path& child) {
      std::error_code ignored;
      return fs::exists(child / "summary.json", ignored);
    });
  }
  if (inside.empty()) {
    throw InputError(
        "{}: it holds no results. A dossier joins the --out folders of analyses; 'ledgerwood run' makes them from "
        "data.",
        named.string());
  }
  std::ranges::sort(inside);
  return inside;
}

}  // namespace

const Table* Findings::table(const std::string& file) const {
  const auto found = tables.find(file);
  return found == tables.end() ? nullptr : found->second.get();
}

Findings Findings::of_run(const fs::path& folder, std::span<const OutputFile> files) {
  const Json& summary = *std::ranges::find(files, "summary.json", &OutputFile::name)->document;
  Findings findings{fs::weakly_canonical(folder), kind_of(summary), summary};
  if (findings.kind == nullptr) throw InputError("a dossier has no place for these results. Run it by itself.");
  findings.has_report = std::ranges::contains(files, "report.html", &OutputFile::name);
  for (const OutputFile& file : files) {
    if (wanted_by(*findings.kind, file.name)) findings.tables[file.name] = file.table();
  }
  return findings;
}

std::vector<Findings> read_findings(std::span<const InputFile> folders, const Context& context) {
  std::vector<Findings> all;
  for (const InputFile& named : folders) {
    for (const fs::path& folder : result_folders(named.path)) {
      if (std::ranges::contains(all, folder, &Findings::folder)) continue;
      const FolderLock steady(folder, FolderLock::Purpose::reading);
      Json summary = summary_in(folder);
      if (kind_of(summary) != nullptr) {
        all.push_back(read_folder(folder, std::move(summary), context));
      } else if (summary["analysis"] != "dossier") {
        context.notice(
            fmt::format("Left out '{}', since a dossier has no place for its results.", folder.filename().string()));
      }
    }
  }
  if (all.empty())
    throw InputError("No folder holds the results of distress, fraud, forecast, value, efficiency, score or ratios.");
  return all;
}

}  // namespace ledgerwood
