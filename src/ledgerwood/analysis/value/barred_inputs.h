// Columns and figures that a valuation may not learn from.
#pragma once

#include "ledgerwood/analysis/value/market.h"

namespace ledgerwood {

struct Barred {
  std::string name;
  std::string why;
  bool is_figure = false;
};

// Whatever holds the price, and whatever depends on the number of shares, which says nothing of a firm's worth and,
// once adjusted for later splits, tells how its price went on. Only guesses yield to `kept`.
std::vector<Barred> barred_inputs(const Accounts& accounts, const MarketColumns& market,
                                  const std::vector<double>& past_returns, std::span<const std::string> kept,
                                  const Context& context);

}  // namespace ledgerwood
