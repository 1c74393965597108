// The model.lw of `efficiency`: each period's frontier and the booster, which together give a new bank its type.
#pragma once

#include <ostream>

#include "ledgerwood/analysis/efficiency/types.h"
#include "ledgerwood/analysis/score.h"

namespace ledgerwood {

struct TypeModel {
  static TypeModel of(const Banks& banks, const Productivity& productivity, const Types& types, const Context& context);
  // Whether a model file's document is of this kind.
  static bool is(const Json& saved);
  // Throws DamagedModel if the parts do not hold together.
  static TypeModel load(const Json& saved);
  void write(std::ostream& out) const;

  BankSchema schema;
  FactorRule rule;
  UnitPanel frontiers;  // the figures of the banks on them, without names or steps
  Profile centre{};
  std::vector<BankType> types;  // of each cluster
  Placer placer;
};

// Each bank is measured as if it alone had joined the saved frontiers, so the others in the file do not matter.
ScoreResult place_banks(const TypeModel& model, std::span<const InputFile> files, const ScoreOptions& options,
                        const Context& context);

}  // namespace ledgerwood
