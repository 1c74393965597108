// The smoothed bootstrap of radial scores (Simar and Wilson, 1998) and of Malmquist indices (1999).
//
// A sample frontier lies inside the true one, so scores are too high. Each draw moves every unit to a fresh distance
// from the sample frontier, and scores the real units against the result. Both assume that inefficiency does not
// depend on a unit's size or mix. Plain resampling of units would be inconsistent.
#pragma once

#include <vector>

#include "ledgerwood/frontier/malmquist.h"

namespace ledgerwood {

struct BootstrapPlan {
  int draws = 2000;
  double level = 0.95;
};

struct BootstrapEstimate {
  double corrected = kMissing;  // for bias, where that removes more error than it adds
  double lower = kMissing;
  double upper = kMissing;
};

// One for each unit, or none if too few units are inefficient to show how inefficiency is spread. The interval may
// exclude the plain score.
std::vector<BootstrapEstimate> bootstrap_scores(const UnitSet& units, DeaMethod method, BootstrapPlan plan,
                                                const Context& context);

// One for each step's adjacent index, with a unit's two distances drawn together. NaN in a pair of periods that has
// too few inefficient units.
std::vector<BootstrapEstimate> bootstrap_malmquist(const UnitPanel& panel, Orientation orientation, BootstrapPlan plan,
                                                   const Context& context);

}  // namespace ledgerwood
