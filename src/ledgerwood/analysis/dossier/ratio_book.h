// The output of `ratios` as a firm's page needs it: which figures to show, what each is made from, why each gap is
// there, and how each industry stood.
#pragma once

#include <set>

#include "ledgerwood/analysis/dossier/firms.h"

namespace ledgerwood {

// How many years before the shown periods each figure is needed, by its name.
using FigureYears = std::map<std::string, int>;

// It refers to the analysis.
class RatioBook {
 public:
  // `more` names ratios to show besides the usual ones, or is "all".
  RatioBook(const FirmRows& analysis, std::span<const std::string> more);

  // Every figure's formula and inputs, and the order in which to show them.
  Json catalogue() const;
  // The shown figures, those that the reasons speak of, and all that they are made from.
  FigureYears needed_for(std::span<const std::string> reasons) const;

  bool is_line_item(const std::string& name) const { return entries_.at(name)["kind"] == "item"; }
  const Column& column(const std::string& name) const { return *columns_.at(name); }
  // Empty if the reason was not recorded.
  std::string gap_reason(const std::string& name, Row row) const;
  // For each lag that a formula uses, each row's row that many years earlier, or -1.
  const std::map<int, std::vector<std::int32_t>>& earlier_rows() const { return earlier_; }

  // By period and figure: the quartiles among these rows, and their number.
  Json quartiles(const Rows& rows) const;

 private:
  void describe(const Json& figure);
  void choose_shown(std::span<const std::string> more);
  void need(const std::string& name, int years, FigureYears& needed) const;

  const FirmRows& analysis_;
  std::map<std::string, const Column*> columns_;
  std::map<std::string, Json> entries_;
  std::map<std::string, std::set<std::pair<std::string, int>>> inputs_;  // with their lags
  std::map<int, std::vector<std::int32_t>> earlier_;
  std::vector<std::string> shown_;
  FigureYears always_;
  std::map<std::string, const Column*> reasons_;
  Rows reason_rows_;
};

}  // namespace ledgerwood
