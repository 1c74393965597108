// Data envelopment analysis: how far each unit lies from the best practice of a set of reference units.
//
// Radial models follow Charnes, Cooper and Rhodes (1978) and Banker, Charnes and Cooper (1984); the slacks-based
// measure (SBM) follows Tone (2001 to 2003). A unit that cannot be scored gets a status and a reason, and no number.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ledgerwood/base/context.h"
#include "ledgerwood/base/rows.h"
#include "ledgerwood/math/linear_program.h"

namespace ledgerwood {

// Each unit's inputs, then its good outputs, then its bad ones.
struct UnitSet {
  std::size_t width() const { return inputs + outputs + bads; }
  std::size_t size() const { return values.size() / width(); }
  bool is_input(std::size_t variable) const { return variable < inputs; }
  bool is_bad(std::size_t variable) const { return variable >= inputs + outputs; }
  bool is_output(std::size_t variable) const { return !is_input(variable) && !is_bad(variable); }
  // 1 where more is better, and -1 where less is.
  double better(std::size_t variable) const { return is_output(variable) ? 1 : -1; }
  auto operator[](this auto& self, std::size_t unit) {
    return std::span(self.values.data() + unit * self.width(), self.width());
  }
  UnitSet take(std::span<const Row> units) const;

  std::size_t inputs = 1;
  std::size_t outputs = 0;
  std::size_t bads = 0;
  std::vector<double> values;
};

enum class DeaMeasure : std::uint8_t { radial, sbm, directional, fdh };
enum class ReturnsToScale : std::uint8_t { crs, vrs, nirs, ndrs };
enum class Orientation : std::uint8_t { input, output, none };

struct DeaMethod {
  // Whether peers and targets are wanted, and what the second phase then maximises: slacks as shares of the unit's own
  // figures, which no change of units can move, or their plain sum, as in the textbooks.
  enum class Slacks : std::uint8_t { relative, sum, unwanted };

  DeaMeasure measure = DeaMeasure::radial;
  ReturnsToScale returns = ReturnsToScale::vrs;
  Orientation orientation = Orientation::input;  // radial and FDH need one; they hold bad outputs at or below today's
  Slacks slacks = Slacks::unwanted;
  // For the directional measure. Its direction is the unit's own figures, or the range from them to the best of each,
  // which allows negative data and needs variable returns.
  bool by_range = false;
  bool weak_disposal = false;  // bad outputs fall only with good ones (Kuosmanen, 2005)
};

struct FrontierPeer {
  Row unit;  // among the reference units
  double weight;
};

struct UnitScore {
  SolveStatus status = SolveStatus::invalid;
  std::string_view reason;  // why there is no score
  // 1 on the frontier, and above 1 beyond it: theta, 1 / phi or rho. For a direction, 1 - beta, or 1 / (1 + beta) if
  // it moves only the unit's own outputs.
  double score = kMissing;
  double beta = kMissing;           // the share of the direction that can be travelled
  double weight_sum = kMissing;     // above 1 under constant returns, the unit is larger than its best scale
  std::vector<FrontierPeer> peers;  // heaviest first
  std::vector<double> targets;      // the point on the frontier
  std::vector<double> slacks;       // what the targets gain beyond the proportional move
};

// Why the method can neither score a unit nor use it as a reference, or nothing if it can.
std::string_view fault_in(const UnitSet& units, std::size_t unit, const DeaMethod& method);
Rows sound_units(const UnitSet& units, const DeaMethod& method);

// The sound units that can matter as references: every corner of the frontier, and few others. The frame under
// variable returns serves all returns to scale.
Rows frame_of(const UnitSet& units, const DeaMethod& method, const Context& context);
// Whether that many scores repay finding the frame first.
constexpr bool worth_framing(std::size_t scores) { return scores >= 300; }

// A unit beyond the reference frontier gets its super-efficiency.
std::vector<UnitScore> score_units(const UnitSet& scored, const UnitSet& reference, const DeaMethod& method,
                                   const Context& context);
// Each unit against all of the others (Andersen and Petersen, 1993; Tone, 2002).
std::vector<UnitScore> super_efficiency(const UnitSet& units, const DeaMethod& method, const Context& context);

}  // namespace ledgerwood
