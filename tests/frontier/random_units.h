#pragma once

#include <fmt/format.h>

#include <cmath>

#include "ledgerwood/frontier/dea.h"

namespace ledgerwood {

enum class UnitShape : std::uint8_t { smooth, vast, coarse };

// Vast units span ten orders of magnitude. Coarse ones are small whole numbers, with ties, repeats and zeros.
inline UnitSet random_units(std::size_t count, std::size_t inputs, std::size_t outputs, std::size_t bads,
                            UnitShape shape, Random random) {
  UnitSet units{inputs, outputs, bads};
  for (std::size_t unit = 0; unit < count; ++unit) {
    const double size = shape == UnitShape::vast ? std::pow(10, 2 + 10 * random.uniform()) : std::exp(random.normal());
    for (std::size_t v = 0; v < units.width(); ++v) {
      const double least = v == 0 || units.is_output(v) ? 1 : 0;
      units.values.push_back(shape == UnitShape::coarse ? least + random.below(4)
                                                        : size * std::exp(0.4 * random.normal()));
    }
  }
  return units;
}

inline std::vector<DeaMethod> every_linear_method() {
  std::vector<DeaMethod> methods;
  for (const auto returns : {ReturnsToScale::crs, ReturnsToScale::vrs, ReturnsToScale::nirs, ReturnsToScale::ndrs}) {
    for (const auto orientation : {Orientation::input, Orientation::output, Orientation::none}) {
      for (const auto measure : {DeaMeasure::radial, DeaMeasure::sbm, DeaMeasure::directional}) {
        if (measure == DeaMeasure::radial && orientation == Orientation::none) continue;
        methods.push_back({measure, returns, orientation, DeaMethod::Slacks::relative});
      }
    }
    methods.push_back({DeaMeasure::directional, returns, Orientation::none, DeaMethod::Slacks::relative, false, true});
  }
  methods.push_back(
      {DeaMeasure::directional, ReturnsToScale::vrs, Orientation::none, DeaMethod::Slacks::relative, true});
  return methods;
}

inline std::string method_label(const DeaMethod& method) {
  return fmt::format("measure {} returns {} orientation {} range {} weak {}", static_cast<int>(method.measure),
                     static_cast<int>(method.returns), static_cast<int>(method.orientation), method.by_range,
                     method.weak_disposal);
}

}  // namespace ledgerwood
