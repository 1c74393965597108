// Productivity change between periods. An index above 1 is progress, and one that cannot be computed is NaN.
//
// E(a|b) is the score of a unit's figures of period a against the frontier of period b, where 0 is before, 1 is after,
// and G is the periods pooled. A frontier uses every sound unit of its period, whether or not it is in a step.
#pragma once

#include <cstdint>
#include <vector>

#include "ledgerwood/frontier/dea.h"

namespace ledgerwood {

// One firm's rows in two consecutive periods.
struct PeriodStep {
  Row before;
  Row after;
};

struct UnitPanel {
  UnitSet units;
  std::vector<std::int32_t> period;
  std::vector<PeriodStep> steps;
};

// Which frontiers a step is measured against: those of its two periods, all periods pooled (Pastor and Lovell, 2005),
// or the periods up to its own pooled, which is the global index as it stood at the time.
enum class IndexBase : std::uint8_t { global, adjacent, so_far };

struct StepScores {
  double before;
  double after;
  double change() const { return after / before; }
};

// The frames of all periods, each found among its own rows.
Rows period_frames(const UnitPanel& panel, const DeaMethod& method, const Context& context);

// Each period's frontier under one method, found once.
class PeriodFrontiers {
 public:
  // Keeps a reference to the panel.
  PeriodFrontiers(const UnitPanel& panel, const DeaMethod& method, const Context& context);

  // E(0|0) and E(1|1), for each step.
  std::vector<StepScores> own() const;
  // E(0|G) and E(1|G), or for the adjacent base E(0|1) and E(1|0).
  std::vector<StepScores> across(IndexBase base) const;

 private:
  using Span = std::pair<std::int32_t, std::int32_t>;
  // `spans` holds, for each step, the periods to score its earlier row against and then its later one.
  std::vector<StepScores> against(const std::vector<Span>& spans) const;

  const UnitPanel& panel_;
  DeaMethod method_;
  Context context_;
  Rows references_;
};

// Färe, Grosskopf, Norris and Zhang (1994): index = catch_up * shift, and catch_up = pure * scale.
struct MalmquistIndex {
  double index;
  double catch_up;
  double shift;
  double pure;
  double scale;
  double score;  // E(1|1) under constant returns
};

// One for each step, from the method's measure under constant returns and, for `pure`, variable ones.
std::vector<MalmquistIndex> malmquist_indices(const UnitPanel& panel, DeaMethod method, IndexBase base,
                                              const Context& context);
// The index alone, which takes fewer programs.
std::vector<double> global_malmquist(const UnitPanel& panel, DeaMethod method, const Context& context);
// The global Malmquist-Luenberger index (Oh, 2010), which credits fewer bad outputs.
std::vector<double> luenberger_indices(const UnitPanel& panel, const Context& context);

// dstfp = suec * putc * sec * dpc * tpc. A reconstruction of Wei, Ye and Zhang (2021) from their prose.
struct FiveFactors {
  double plain_index() const { return putc * sec * tpc; }

  double dstfp = kMissing;
  double suec = kMissing;  // catch-up that shows only in the full view
  double putc = kMissing;  // catch-up in the plain view, at the bank's own size
  double sec = kMissing;   // moving towards the best size
  double dpc = kMissing;   // the shift of the full frontier, over that of the plain one
  double tpc = kMissing;   // the shift of the plain frontier
  double plain_score = kMissing;
  double full_score = kMissing;
};

inline constexpr DeaMethod kFactorMethod{DeaMeasure::sbm, ReturnsToScale::crs, Orientation::none};

// The plain view is the first `inputs` inputs and the first `outputs` outputs of the full one. A row that is unsound
// in the full view is in neither frontier.
UnitSet plain_view(const UnitSet& full, std::size_t inputs, std::size_t outputs);
std::vector<FiveFactors> five_factors(const UnitPanel& full, std::size_t inputs, std::size_t outputs, IndexBase base,
                                      const Context& context);

}  // namespace ledgerwood
