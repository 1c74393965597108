#include "ledgerwood/prep/clip.h"

#include <algorithm>
#include <cmath>

#include "ledgerwood/base/saved.h"
#include "ledgerwood/math/statistics.h"

namespace ledgerwood {
namespace {

struct Limits {
  float low = -INFINITY;
  float high = INFINITY;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, low, high)

class Clip : public Transform {
 public:
  explicit Clip(std::vector<Limits> limits) : limits_(std::move(limits)) {}

  Inputs apply(const Inputs& inputs, const Context& context) const override {
    check_saved(inputs.columns.size() == limits_.size(), "the clipped inputs");
    Inputs clipped = inputs;
    context.parallel_for(limits_.size(), [&](std::size_t i) {
      if (inputs.columns[i].is_category()) return;
      std::vector<float> values = *inputs.columns[i].values;
      for (float& value : values) value = std::clamp(value, limits_[i].low, limits_[i].high);
      clipped.columns[i] = inputs.columns[i].with(std::move(values));
    });
    return clipped;
  }

  Json save() const override { return {{"kind", "clip"}, {"limits", limits_}}; }

 private:
  std::vector<Limits> limits_;
};

Limits limits_of(const Input& input, double share) {
  std::vector<double> present;
  std::ranges::copy_if(input.view(), std::back_inserter(present), [](float value) { return !std::isnan(value); });
  if (input.is_category() || present.empty()) return {};
  return {static_cast<float>(quantile(present, share)), static_cast<float>(quantile(present, 1 - share))};
}

}  // namespace

Preparation clip_inputs(double share) {
  return [share](const Dataset& data, const Context& context) {
    std::vector<Limits> limits(data.inputs.columns.size());
    context.parallel_for(limits.size(), [&](std::size_t i) { limits[i] = limits_of(data.inputs.columns[i], share); });
    return std::make_shared<Clip>(std::move(limits));
  };
}

TransformPtr load_clip(const Json& saved) {
  std::vector<Limits> limits = saved.at("limits");
  check_saved(std::ranges::all_of(
                  limits, [](Limits own) { return own.low <= own.high && own.low < INFINITY && own.high > -INFINITY; }),
              "an input's limits");
  return std::make_shared<Clip>(std::move(limits));
}

}  // namespace ledgerwood
