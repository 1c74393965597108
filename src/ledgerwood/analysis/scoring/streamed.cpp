#include "ledgerwood/analysis/scoring/streamed.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "ledgerwood/analysis/what_if.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/io/csv_spool.h"
#include "ledgerwood/io/pieces.h"
#include "ledgerwood/table/combine.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

// Why the pieces cannot be scored apart, as a clause.
struct NeedsWholeFile {
  std::string reason;
};

// A later piece may hold only cells that could be read either way.
void keep_conventions(const Table& table, ReadOptions& reading) {
  for (const Column& column : table.columns) {
    if (reading.decimal == DecimalMark::automatic && column.reading.contains("decimal commas"))
      reading.decimal = DecimalMark::comma;
    if (reading.date_order == DateOrder::automatic && column.reading.contains(" first"))
      reading.date_order = column.reading.contains("day first") ? DateOrder::day_first : DateOrder::month_first;
  }
}

// Holds back each piece's last firm, whose rows may go on in the next.
class WholeFirms {
 public:
  explicit WholeFirms(std::string column) : column_(std::move(column)) {}

  Table complete(Table table, bool rows_follow) {
    if (held_.rows() > 0) {
      if (held_.names() != table.names()) throw NeedsWholeFile{"a column with no name is blank in part of it"};
      table = appended(held_, table);
    }
    if (table.find(column_) == nullptr) throw NeedsWholeFile{"no column names the firm"};
    const Column firms = table.find(column_)->as_text();
    const Rows named = rows_where(table.rows(), [&](Row row) { return !firms.missing(row); });
    auto end = static_cast<Row>(table.rows());
    for (auto row = named.rbegin(); rows_follow && row != named.rend(); ++row) {
      if (firms.codes[*row] != firms.codes[named.back()]) break;
      end = *row;
    }
    held_ = table.take(rows_where(table.rows(), [&](Row row) { return row >= end; }));
    table.keep(all_rows(end));
    std::vector<bool> met(firms.levels.size());
    for (const Row row : named) {
      if (row >= end || met[firms.codes[row]]) continue;
      met[firms.codes[row]] = true;
      const std::string& name = firms.levels[firms.codes[row]];
      if (!finished_.insert(name).second)
        throw NeedsWholeFile{fmt::format("it is not sorted by firm, as the rows of '{}' lie apart", shortened(name))};
    }
    return table;
  }

  std::size_t count() const { return finished_.size(); }

 private:
  std::string column_;
  Table held_;
  std::unordered_set<std::string> finished_;
};

// Notices that differ only in their figures are told once.
void tell_notices(const Json& pieces, const Context& context) {
  std::map<std::string, std::vector<std::string>> by_wording;
  for (const Json& piece : pieces) {
    for (const std::string text : piece["notices"]) {
      std::string wording = text;
      std::erase_if(wording, [](char letter) { return std::string_view("0123456789, ").contains(letter); });
      by_wording[wording].push_back(
          fmt::format("Rows {} to {}: {}", with_commas(piece["first_row"]), with_commas(piece["last_row"]), text));
    }
  }
  for (const auto& [wording, texts] : by_wording) {
    context.notice(texts.size() == 1 ? texts[0]
                                     : fmt::format("{} summary.json has the like for {}.", texts[0],
                                                   counted(texts.size() - 1, "later piece")));
  }
}

class Stream {
 public:
  Stream(const FittedModel& fitted, const ScoreOptions& options, std::filesystem::path out, const Context& context)
      : options_(options), scoring_(fitted, options), out_(std::move(out)), context_(context) {}

  ScoreResult run(const PieceReader& next) {
    if (scoring_.scope() == Scoring::Scope::table) throw NeedsWholeFile{"the model compares the firms in it"};
    WholeFirms firms(scoring_.firm_column());
    ReadOptions settled = options_.accounts.reading;
    std::vector<std::string> notices;
    while (std::optional<FilePiece> piece = next()) {
      context_.check_cancelled();
      const Context own(context_.threads(), context_.seed());
      piece->reading.decimal = settled.decimal;
      piece->reading.date_order = settled.date_order;
      Table table = scoring_.read({&piece->file, 1}, piece->reading, own);
      piece->file = {};
      keep_conventions(table, settled);
      if (scoring_.scope() == Scoring::Scope::firm)
        table = firms.complete(std::move(table), piece->reading.rows_follow);
      if (table.rows() > 0) add(scoring_.apply(std::move(table), rows_, own));
      notices.append_range(own.notices());
      if (!pieces_.empty())
        pieces_.back()["notices"].get_ref<Json::array_t&>().append_range(std::exchange(notices, {}));
      context_.progress("Scoring", piece->done, piece->total);
    }
    Json& summary = first_.summary;
    summary["data"].update({{"digest", nullptr}, {"rows_read", rows_}, {"rows", rows_}, {"firms", nullptr}});
    if (firms.count() > 0) summary["data"]["firms"] = firms.count();
    if (summary.contains("what_if")) summary["what_if"] = describe_differences(differences_);
    tell_notices(pieces_, context_);
    summary["pieces"] = pieces_;
    scoring_.finish(summary, context_);
    return first_;
  }

  const std::map<std::string, std::shared_ptr<CsvSpool>>& spools() const { return spools_; }

 private:
  void add(ScoreResult result) {
    pieces_.push_back(
        {{"first_row", rows_ + 1}, {"last_row", rows_ + result.predictions.rows()}, {"notices", Json::array()}});
    rows_ += result.predictions.rows();
    for (const OutputFile& file : output_files(result, context_)) {
      if (!file.table) continue;
      std::shared_ptr<CsvSpool>& spool = spools_[file.name];
      if (!spool) spool = std::make_shared<CsvSpool>(out_);
      spool->add(*file.table(), context_);
    }
    if (result.summary.contains("what_if")) {
      Table moved = result.predictions;
      std::erase_if(moved.columns, [](const Column& column) { return !column.name.starts_with("difference"); });
      differences_.columns.resize(moved.columns.size());
      for (std::size_t i = 0; i < moved.columns.size(); ++i) {
        differences_.columns[i].name = moved.columns[i].name;
        differences_.columns[i].numbers.append_range(moved.columns[i].numbers);
      }
    }
    if (pieces_.size() == 1) {
      first_ = std::move(result);
    } else {
      add_totals(result.summary);
      if (first_.peers.rows() == 0) first_.peers = std::move(result.peers);
    }
  }

  void add_totals(const Json& piece) {
    Json& whole = first_.summary;
    if (piece.contains("flagged"))
      whole["flagged"] = whole["flagged"].get<std::size_t>() + piece["flagged"].get<std::size_t>();
    Json& data = whole["data"];
    const Json& more = piece["data"];
    if (!data.contains("first") || !more.contains("first")) return;
    if (scoring_.scope() == Scoring::Scope::firm && data["periods_a_year"] != more["periods_a_year"])
      throw NeedsWholeFile{"its rows are annual in one part and quarterly in another"};
    data["first"] = std::min(data["first"], more["first"]);
    data["last"] = std::max(data["last"], more["last"]);
  }

  const ScoreOptions& options_;
  Scoring scoring_;
  std::filesystem::path out_;
  const Context& context_;
  Row rows_ = 0;
  ScoreResult first_;  // its summary grows to be the whole file's
  Json pieces_ = Json::array();
  Table differences_;  // all are kept, for their median
  std::map<std::string, std::shared_ptr<CsvSpool>> spools_;
};

}  // namespace

std::optional<StreamedScores> score_in_pieces(const FittedModel& fitted, std::span<const InputFile> files,
                                              const ScoreOptions& options, const std::filesystem::path& out,
                                              const Context& context) {
  if (files.size() != 1 || out.empty()) return {};
  const auto piece_bytes = static_cast<std::size_t>(options.piece_size * 1e6);
  const PieceReader next = open_in_pieces(files[0], piece_bytes, options.accounts.reading, context);
  if (!next) return {};
  try {
    Stream stream(fitted, options, out, context);
    const ScoreResult first = stream.run(next);
    StreamedScores result{output_files(first, context), terminal_summary(first)};
    // A caller that wants a table in memory, and not its file, has room for the whole.
    const auto whole = [fitted, file = files[0], options, threads = context.threads()] {
      return std::make_shared<const ScoreResult>(score(fitted, {&file, 1}, options, Context(threads)));
    };
    for (std::size_t i = 0; i < result.files.size(); ++i) {
      OutputFile& file = result.files[i];
      if (!file.table) continue;
      file.write = [spool = stream.spools().at(file.name)](std::ostream& to) { spool->copy(to); };
      file.table = [whole, i, context] {
        const std::shared_ptr<const ScoreResult> scored = whole();
        return std::shared_ptr<const Table>(scored, output_files(*scored, context)[i].table().get());
      };
    }
    return result;
  } catch (const NeedsWholeFile& obstacle) {
    context.notice(
        fmt::format("{}: {}, so it is read whole and has to fit in memory.", files[0].path.string(), obstacle.reason));
    return {};
  }
}

}  // namespace ledgerwood
