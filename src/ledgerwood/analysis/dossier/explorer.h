// The data and scripts of the dossier's page. The watchlist is read at once, and a firm's record only when it is
// opened, so the page opens about as fast for 10,000 firms as for 100.
#pragma once

#include "ledgerwood/analysis/dossier/dossier.h"

namespace ledgerwood {

Explorer make_explorer(const Firms& firms, const Watchlist& watchlist, const DossierOptions& options,
                       const Context& context);

}  // namespace ledgerwood
