#include "ledgerwood/prep/rank_scale.h"

#include "ledgerwood/base/saved.h"
#include "ledgerwood/math/statistics.h"
#include "ledgerwood/tree/bins.h"

namespace ledgerwood {
namespace {

struct Steps {
  std::vector<float> cuts;
  std::vector<float> scores;  // one more than the cuts; none for a category
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Steps, cuts, scores)

class RankScale : public Transform {
 public:
  explicit RankScale(std::vector<Steps> steps) : steps_(std::move(steps)) {}

  Inputs apply(const Inputs& inputs, const Context& context) const override {
    check_saved(inputs.columns.size() == steps_.size(), "the ranked inputs");
    Inputs scaled = inputs;
    context.parallel_for(steps_.size(), [&](std::size_t i) {
      if (inputs.columns[i].is_category()) return;
      const auto& [cuts, scores] = steps_[i];
      check_saved(cuts.size() <= kBins - 2 && scores.size() == cuts.size() + 1 && std::ranges::is_sorted(cuts) &&
                      std::ranges::all_of(cuts, [](float cut) { return std::isfinite(cut); }),
                  "an input's ranks");
      std::vector<std::uint8_t> bins(inputs.rows);
      BinFinder(cuts).find(inputs.columns[i].view(), bins.data());
      std::vector<float> values(inputs.rows);
      std::ranges::transform(bins, values.begin(), [&](int bin) { return bin == 0 ? NAN : scores[bin - 1]; });
      scaled.columns[i] = inputs.columns[i].with(std::move(values));
    });
    return scaled;
  }

  Json save() const override { return {{"kind", "rank_scale"}, {"steps", steps_}}; }

 private:
  std::vector<Steps> steps_;
};

}  // namespace

TransformPtr fit_rank_scale(const Dataset& data, const Context& context) {
  std::vector<Steps> steps(data.inputs.columns.size());
  context.parallel_for(steps.size(), [&](std::size_t i) {
    if (data.inputs.columns[i].is_category()) return;
    const Feature feature{data.inputs.columns[i].view()};
    const BinnedColumn column = std::move(bin_features({&feature, 1}, kBins, context).front());
    std::vector<double> counts(column.last_bin + 1);
    for (const std::uint8_t bin : column.bins) ++counts[bin];
    const double present = static_cast<double>(data.rows()) - counts[0];
    steps[i].cuts = column.cuts;
    double below = 0;
    for (int bin = 1; bin <= column.last_bin; below += counts[bin++]) {
      steps[i].scores.push_back(normal_quantile((below + counts[bin] / 2 + 0.5) / (present + 1)));
    }
  });
  return std::make_shared<RankScale>(std::move(steps));
}

TransformPtr load_rank_scale(const Json& saved) { return std::make_shared<RankScale>(saved.at("steps")); }

}  // namespace ledgerwood
