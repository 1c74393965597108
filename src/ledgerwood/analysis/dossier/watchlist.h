// Each firm's latest figures side by side, and the warnings among them.
#pragma once

#include "ledgerwood/analysis/dossier/firms.h"

namespace ledgerwood {

// What one analysis says of each firm's latest row.
struct Watched {
  std::vector<Column> columns;  // by firm
  std::vector<bool> current;
  std::string warning;       // what it warns of; empty if it never does
  std::vector<bool> warned;  // of current rows only
};

struct Watchlist {
  // watchlist.csv.
  Table table(const Firms& firms) const;

  std::vector<Watched> analyses;
  std::vector<bool> current;  // in any analysis
  std::vector<double> warnings;
  Rows order;  // current firms first, then by warnings, then by the first analysis's risk
};

Watchlist make_watchlist(const Firms& firms);

}  // namespace ledgerwood
