#include "ledgerwood/tree/peer_weights.h"

#include <gtest/gtest.h>

#include <numeric>

#include "ledgerwood/analysis/catalogue.h"
#include "ledgerwood/learn/averaging_trees.h"
#include "ledgerwood/learn/tree_model.h"

namespace ledgerwood {
namespace {

using Precision = PeerWeights::Precision;

Dataset valued_rows(std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  std::vector<float> size;
  std::vector<float> margin;
  std::vector<float> sector;
  Dataset data{{.rows = rows}};
  for (std::size_t row = 0; row < rows; ++row) {
    size.push_back(static_cast<float>(random.normal()));
    margin.push_back(random.uniform() < 0.1 ? NAN : static_cast<float>(random.normal()));
    sector.push_back(static_cast<float>(random.below(3)));
    data.target.push_back(size.back() * sector.back() + (margin.back() > 0 ? 2 : 1) + random.normal());
  }
  const Input sectors{.name = "sector",
                      .categories = std::make_shared<const std::vector<std::string>>(3, std::string("sector"))};
  data.inputs.columns = {Input::of_numbers("size", size), Input::of_numbers("margin", margin), sectors.with(sector)};
  return data;
}

ModelPtr averaging_booster(const Dataset& data, Pairs settings) {
  settings.insert(settings.begin(), {{"subsample", "1"}, {"n_estimators", "40"}, {"learning_rate", "0.2"}});
  return make_learner("boost", settings)->fit(data, Context(1));
}

// The paper's form: G is N x N, and each tree adds rate * W (I - G) to it.
std::vector<double> weights_by_matrices(const AveragingTrees& trees, Features training, Features asked, Row row) {
  const std::size_t count = training[0].values.size();
  std::vector<double> weights(count, 1.0 / static_cast<double>(count));
  std::vector fitted(count, weights);
  for (const Tree& tree : trees.ensemble.trees) {
    std::vector sums(tree.nodes.size(), std::vector<double>(count));
    std::vector<double> sizes(tree.nodes.size(), trees.l2);
    for (std::size_t i = 0; i < count; ++i) {
      const int leaf = tree.leaf_of(training, i);
      ++sizes[leaf];
      for (std::size_t j = 0; j < count; ++j) sums[leaf][j] += (i == j ? 1 : 0) - fitted[i][j];
    }
    const auto add = [&](std::vector<double>& to, int leaf) {
      for (std::size_t j = 0; j < count; ++j) to[j] += trees.learning_rate * sums[leaf][j] / sizes[leaf];
    };
    for (std::size_t i = 0; i < count; ++i) add(fitted[i], tree.leaf_of(training, i));
    add(weights, tree.leaf_of(asked, row));
  }
  return weights;
}

TEST(PeerWeights, MatchTheMatrixForm) {
  const Dataset data = valued_rows(60, 1);
  const Dataset others = valued_rows(3, 2);
  const AveragingTrees trees = *averaging_trees(*averaging_booster(data, {{"max_depth", "2"}, {"reg_lambda", "3"}}));
  const std::vector<Feature> training = features_of(data.inputs);
  const std::vector<Feature> asked = features_of(others.inputs);
  const auto weights = PeerWeights(trees, training, Context(1)).of(asked, all_rows(3), Precision::full);
  for (Row row = 0; row < 3; ++row) {
    const std::vector<double> expected = weights_by_matrices(trees, training, asked, row);
    for (std::size_t peer = 0; peer < expected.size(); ++peer) EXPECT_NEAR(weights[row][peer], expected[peer], 1e-12);
  }
}

TEST(PeerWeights, SumToOneAndReproduceThePrediction) {
  const Dataset data = valued_rows(3000, 3);
  const Dataset others = valued_rows(37, 4);
  const Context context(2);
  for (const Pairs& settings : std::vector<Pairs>{{{"max_depth", "1"}},
                                                  {{"max_depth", "0"}, {"max_leaf_nodes", "300"}},
                                                  {{"reg_lambda", "0"}, {"colsample_bytree", "0.5"}},
                                                  {{"min_split_gain", "1e9"}},
                                                  {{"tree_method", "exact"}}}) {
    const ModelPtr model = averaging_booster(data, settings);
    const std::vector<double> predictions = model->predict(others.inputs, context);
    const PeerWeights peers(*averaging_trees(*model), features_of(data.inputs), context);
    for (const auto& [precision, tolerance] : {std::pair(Precision::full, 1e-7), {Precision::single, 1e-5}}) {
      const auto weights = peers.of(features_of(others.inputs), all_rows(others.rows()), precision);
      for (Row row = 0; row < others.rows(); ++row) {
        const std::vector<double>& own = weights[row];
        EXPECT_NEAR(std::reduce(own.begin(), own.end()), 1, 1e-10);
        EXPECT_NEAR(std::inner_product(own.begin(), own.end(), data.target.begin(), 0.0), predictions[row], tolerance)
            << settings[0].first;
      }
    }
  }
}

TEST(PeerWeights, AreNotOfferedWhereLeavesAreNoAverages) {
  const Dataset data = valued_rows(100, 5);
  for (const auto& setting :
       Pairs{{"loss", "huber"}, {"reg_alpha", "1"}, {"subsample", "0.5"}, {"n_iter_no_change", "5"}})
    EXPECT_FALSE(averaging_trees(*averaging_booster(data, {setting}))) << setting.first;
  EXPECT_FALSE(averaging_trees(*make_learner("forest", {{"n_estimators", "2"}})->fit(data, Context(1))));
}

}  // namespace
}  // namespace ledgerwood
