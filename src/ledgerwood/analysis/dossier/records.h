// Each firm's recent rows in every analysis, as the JSON that its page is drawn from. It is written as text, since
// millions of numbers would be slow to hold as JSON values.
//
// A record has an entry for each analysis: null, or its columns by name with the latest row first. For ratios the
// columns are under `figures`, with a gap's reason in its place. `beside` holds the firm's rows of the other files.
#pragma once

#include <optional>

#include "ledgerwood/analysis/dossier/dossier.h"
#include "ledgerwood/analysis/dossier/ratio_book.h"

namespace ledgerwood {

// It refers to the firms.
class Records {
 public:
  Records(const Firms& firms, const DossierOptions& options);

  // An array of those firms' records.
  std::string json(std::size_t begin, std::size_t end) const;
  // Null unless that analysis is `ratios`.
  const RatioBook* book(std::size_t analysis) const { return books_[analysis] ? &*books_[analysis] : nullptr; }

 private:
  // Another file of an analysis, such as its peers.
  struct SideTable {
    std::string name;
    Table table;
    std::vector<Rows> of_firm;
  };

  static std::vector<SideTable> side_tables(const FirmRows& analysis, std::size_t periods);
  std::vector<std::string> latest_reasons(Row firm) const;
  void write_findings(std::size_t analysis, Row firm, std::string& out) const;
  void write_ratios(std::size_t analysis, Row firm, std::string& out) const;

  const Firms& firms_;
  std::size_t periods_;
  std::vector<std::optional<RatioBook>> books_;
  std::vector<std::vector<SideTable>> sides_;
};

}  // namespace ledgerwood
