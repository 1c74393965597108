// The dynamic slacks-based measure (Tone and Tsutsui, 2010): one program for a unit's whole history, in which the
// peers of each term must hand on what the peers of the next term take over.
#pragma once

#include "ledgerwood/frontier/dea.h"

namespace ledgerwood {

// More of a good link is better and less of a bad one; a free one may move either way, and a fixed one not at all.
enum class LinkKind : std::uint8_t { good, bad, free, fixed };

struct DynamicScore {
  double overall = kMissing;
  std::vector<UnitScore> terms;  // the overall score is unique, but its spread over the terms need not be
  // With free links: scores that also count an excess as a wasted input and a shortfall as a lost output.
  double adjusted_overall = kMissing;
  std::vector<double> adjusted;
};

// Every term holds the same units in the same order, and its last outputs are the links. The terms count equally.
// A unit with a fault in any term is scored in none.
std::vector<DynamicScore> dynamic_scores(std::span<const UnitSet> terms, std::span<const LinkKind> links,
                                         const DeaMethod& method, const Context& context);

}  // namespace ledgerwood
