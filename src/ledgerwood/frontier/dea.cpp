#include "ledgerwood/frontier/dea.h"

#include <algorithm>
#include <cmath>

#include "ledgerwood/frontier/envelopment.h"
#include "ledgerwood/frontier/free_disposal.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kUnitsATask = 64;

// Those of the rows that the members cannot better in every figure.
Rows unsurpassed(const UnitSet& units, std::span<const Row> rows, const Rows& members, const DeaMethod& method,
                 const Context& context) {
  const Technology technology(units, members, method);
  std::vector<char> surpassed(rows.size());
  context.parallel_chunks(rows.size(), kUnitsATask, [&](std::size_t begin, std::size_t end) {
    context.check_cancelled();
    Envelopment envelopment(technology);
    for (std::size_t i = begin; i < end; ++i) surpassed[i] = envelopment.surpasses(units[rows[i]]) ? 1 : 0;
  });
  Rows kept = rows_where(rows.size(), [&](Row i) { return surpassed[i] == 0; });
  for (Row& row : kept) row = rows[row];
  return kept;
}

// Scores the chosen units, each without its own place among the members if `apart`.
void score_each(const UnitSet& scored, const Rows& chosen, const Technology& technology, bool apart,
                std::vector<UnitScore>& scores, const Context& context) {
  context.parallel_chunks(chosen.size(), kUnitsATask, [&](std::size_t begin, std::size_t end) {
    context.check_cancelled();
    Envelopment envelopment(technology);
    for (const Row unit : std::span(chosen).subspan(begin, end - begin)) {
      const std::size_t excluded =
          apart ? std::ranges::lower_bound(technology.rows, unit) - technology.rows.begin() : LinearProgram::kNoColumn;
      if (const std::string_view fault = fault_in(scored, unit, technology.method); !fault.empty()) {
        scores[unit] = {.reason = fault};
      } else if (technology.rows.size() <= (apart ? 1 : 0)) {
        scores[unit] = no_score(SolveStatus::infeasible);
      } else if (technology.method.measure == DeaMeasure::fdh) {
        scores[unit] = score_by_free_disposal(technology, scored[unit], excluded);
      } else {
        scores[unit] = envelopment.score(scored[unit], excluded);
      }
    }
  });
}

}  // namespace

UnitSet UnitSet::take(std::span<const Row> units) const {
  UnitSet taken{inputs, outputs, bads};
  taken.values.reserve(units.size() * width());
  for (const Row unit : units) taken.values.append_range((*this)[unit]);
  return taken;
}

std::string_view fault_in(const UnitSet& units, std::size_t unit, const DeaMethod& method) {
  const std::span<const double> values = units[unit];
  const auto inputs = values.first(units.inputs);
  const auto outputs = values.subspan(units.inputs, units.outputs);
  const auto negative = [](double value) { return value < 0; };
  const auto positive = [](double value) { return value > 0; };
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return "a figure is missing";
  if (std::ranges::any_of(values.last(units.bads), negative)) return "a bad output is negative";
  if (method.by_range) return {};
  if (std::ranges::any_of(inputs, negative)) return "an input is negative";
  if (std::ranges::none_of(inputs, positive)) return "every input is zero";
  if (std::ranges::none_of(outputs, positive)) return "no output is positive";
  if (method.orientation == Orientation::input) return {};
  if (std::ranges::any_of(outputs, negative)) return "an output is negative";
  if (method.measure == DeaMeasure::sbm && !std::ranges::all_of(outputs, positive)) return "an output is zero";
  return {};
}

Rows sound_units(const UnitSet& units, const DeaMethod& method) {
  return rows_where(units.size(), [&](Row unit) { return fault_in(units, unit, method).empty(); });
}

// Batches of doubling size are sifted against the frame so far. In a shuffled order few survive, whatever the file's.
Rows frame_of(const UnitSet& units, const DeaMethod& method, const Context& context) {
  Rows rows = sound_units(units, method);
  if (method.measure == DeaMeasure::fdh) return undominated(units, std::move(rows));
  Random(0).shuffle(rows);
  Rows frame;
  for (std::size_t done = 0; done < rows.size();) {
    const auto batch =
        std::span(rows).subspan(done, std::min(rows.size() - done, std::max<std::size_t>(128, 2 * done)));
    if (frame.empty()) {
      frame.assign_range(batch);
    } else {
      frame.append_range(unsurpassed(units, batch, frame, method, context));
    }
    frame = unsurpassed(units, frame, frame, method, context);
    done += batch.size();
  }
  std::ranges::sort(frame);
  return frame;
}

std::vector<UnitScore> score_units(const UnitSet& scored, const UnitSet& reference, const DeaMethod& method,
                                   const Context& context) {
  const Technology technology(
      reference, worth_framing(scored.size()) ? frame_of(reference, method, context) : sound_units(reference, method),
      method);
  std::vector<UnitScore> scores(scored.size());
  score_each(scored, all_rows(scored.size()), technology, false, scores, context);
  return scores;
}

// Leaving a unit out changes only the score of one on the frontier, but may bare any other unit.
std::vector<UnitScore> super_efficiency(const UnitSet& units, const DeaMethod& method, const Context& context) {
  std::vector<UnitScore> scores = score_units(units, units, method, context);
  const Rows leaders = rows_where(units.size(), [&](Row unit) { return scores[unit].score >= 1; });
  score_each(units, leaders, Technology(units, sound_units(units, method), method), true, scores, context);
  return scores;
}

}  // namespace ledgerwood
