// `dossier`: the results of several analyses joined by firm, as a watchlist and a page for each firm.
#pragma once

#include "ledgerwood/analysis/dossier/watchlist.h"
#include "ledgerwood/base/options.h"
#include "ledgerwood/report/page.h"

namespace ledgerwood {

struct DossierOptions {
  void declare(OptionSet& options);

  int periods = 0;
  std::vector<std::string> ratios;

  std::filesystem::path out;  // where the page will be, for its links to the analyses' own reports
};

struct Dossier {
  Table watchlist;
  Page page;
  Json summary;
};

Dossier make_dossier(std::vector<Findings> findings, DossierOptions options, const Context& context);

// The files refer to the dossier and the context.
std::vector<OutputFile> output_files(const Dossier& dossier, const Context& context);
std::string terminal_summary(const Dossier& dossier);

}  // namespace ledgerwood
