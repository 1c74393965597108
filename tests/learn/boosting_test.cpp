#include "ledgerwood/learn/boosting.h"

#include <ranges>

#include "ledgerwood/evaluate/metrics.h"
#include "ledgerwood/math/statistics.h"
#include "ledgerwood/model/pipeline.h"
#include "ledgerwood/prep/rank_scale.h"
#include "support/datasets.h"
#include "support/expect_error.h"

namespace ledgerwood {
namespace {

BoostingOptions plain(int rounds, int depth) {
  return {.n_estimators = rounds,
          .learning_rate = 0.3,
          .growth = {.max_depth = depth},
          .subsample = 1,
          .colsample_bytree = 1};
}

std::vector<double> fitted(const BoostingOptions& options, const Dataset& data) {
  return Boosting(options).fit(data, kContext)->raw_scores(data.inputs, kContext);
}

TEST(Loss, SlopesMatchDifferencesOfTheLoss) {
  using enum LossKind;
  for (const auto& [kind, classes] :
       {std::pair{logistic, 2}, {softmax, 3}, {squared, 0}, {absolute, 0}, {quantile, 0}}) {
    Dataset data = random_dataset({.rows = 37, .classes = classes}, 1);
    Random random(2);
    for (std::size_t row = 0; row < data.rows(); ++row) data.weights.push_back(0.5 + random.uniform());
    Loss loss(kind, 0.8, data);
    std::vector<double> scores(data.rows() * loss.outputs());
    for (double& score : scores) score = random.normal();
    const double total = std::reduce(data.weights.begin(), data.weights.end()) * (kind == squared ? 0.5 : 1);
    for_each_instruction_set([&] {
      std::vector<Gradient> gradients(scores.size());
      loss.differentiate(scores, gradients, kContext);
      for (std::size_t i = 0; i < scores.size(); ++i) {
        const auto moved = [&](double step) {
          std::vector<double> changed = scores;
          changed[i] += step;
          return total * loss.on(data, changed);
        };
        constexpr double kStep = 1e-4;
        ASSERT_NEAR(gradients[i].slope, (moved(kStep) - moved(-kStep)) / (2 * kStep), 1e-5);
        if (loss.refits_leaves()) continue;
        ASSERT_NEAR(gradients[i].hessian / (kind == softmax ? 2 : 1),
                    (moved(kStep) - 2 * moved(0) + moved(-kStep)) / (kStep * kStep), 1e-4);
      }
    });
  }
}

TEST(AdaptiveStep, LeavesResidualsOrthogonalToEachTreeAndNeverRaisesTheLoss) {
  const Dataset data = random_dataset({.rows = 200, .classes = 0}, 1);
  BoostingOptions options{.learning_rate = 1, .subsample = 0.5, .adaptive_step = true};
  std::vector before(data.rows(), mean(data.target));
  for (options.n_estimators = 1; options.n_estimators <= 6; ++options.n_estimators) {
    const std::vector<double> after = fitted(options, data);
    double along = 0;
    double gain = 0;
    for (const auto [target, old, now] : std::views::zip(data.target, before, after)) {
      along += (target - now) * (now - old);
      gain += std::pow(target - old, 2) - std::pow(target - now, 2);
    }
    EXPECT_NEAR(along, 0, 1e-3);
    EXPECT_GT(gain, 0);
    before = after;
  }
}

TEST(AdaptiveStep, IsTheFixedStepWithoutSampling) {
  const Dataset data = random_dataset({.classes = 0}, 1);
  BoostingOptions options = plain(5, 3);
  options.growth.rules.l2 = 0;
  const std::vector<double> fixed = fitted(options, data);
  options.adaptive_step = true;
  EXPECT_THAT(fitted(options, data), testing::Pointwise(testing::DoubleNear(1e-5), fixed));
  options.loss = LossKind::absolute;
  EXPECT_THAT([&] { fitted(options, data); }, refuses("curvature"));
}

TEST(Loss, MustSuitTheTarget) {
  EXPECT_THAT([] { fitted({.loss = LossKind::huber}, random_dataset({}, 1)); }, refuses("2 classes"));
}

TEST(Boosting, ModelsDoNotDependOnThreads) {
  // Enough rows for several shards, and two blocks of columns.
  Dataset data = random_dataset({.rows = 40'000, .numbers = 20, .missing = 0.05, .categories = 9}, 1);
  data.inputs.columns[5].values = data.inputs.columns[0].values;
  for (const int leaves : {0, 9}) {
    const Boosting learner({.n_estimators = 3,
                            .growth = {.max_leaves = leaves, .node_column_share = 0.8},
                            .subsample = 0.7,
                            .colsample_bytree = 0.9});
    EXPECT_EQ(learner.grow(data, Context(1)).save(), learner.grow(data, Context(8)).save());
  }
}

TEST(Boosting, AWeightOfTwoIsARepeatedRow) {
  Dataset weighted = random_dataset({.rows = 200}, 2);
  Rows repeated = all_rows(200);
  repeated.append_range(all_rows(50));
  const Dataset doubled = weighted.take(repeated);
  for (Row row = 0; row < 200; ++row) weighted.weights.push_back(row < 50 ? 2 : 1);
  EXPECT_THAT(fitted(plain(5, 2), weighted),
              testing::Pointwise(testing::DoubleNear(1e-5), take(fitted(plain(5, 2), doubled), all_rows(200))));
}

TEST(Boosting, LearnsWhichWayMissingValuesGo) {
  for (const double gap_target : {0.0, 10.0}) {
    Dataset data{{100, {}}};
    std::vector<float> values;
    for (int row = 0; row < 100; ++row) {
      values.push_back(row % 5 == 0 ? NAN : static_cast<float>(row));
      data.target.push_back(row % 5 == 0 ? gap_target : row < 30 ? 0 : 10);
    }
    data.inputs.columns.push_back(Input::of_numbers("x", values));
    BoostingOptions stump = plain(1, 1);
    stump.learning_rate = 1;
    stump.growth.rules.l2 = 0;
    EXPECT_THAT(fitted(stump, data), testing::Pointwise(testing::DoubleNear(1e-6), data.target));
  }
}

TEST(Boosting, OneSplitDividesUnorderedCategories) {
  Dataset data = random_dataset({.rows = 2000, .classes = 0, .categories = 12}, 3);
  std::ranges::transform(data.inputs.columns.back().view(), data.target.begin(),
                         [](float code) { return std::fmod(code, 2); });
  BoostingOptions stump = plain(1, 1);
  stump.learning_rate = 1;
  EXPECT_THAT(fitted(stump, data), testing::Pointwise(testing::DoubleNear(1e-3), data.target));
}

TEST(Boosting, KeepsToItsLimits) {
  const Dataset data = random_dataset({.rows = 2000, .classes = 0}, 4);
  const auto first_tree = [&](const GrowthOptions& growth) {
    return Boosting({.n_estimators = 1, .growth = growth}).grow(data, kContext).trees[0];
  };
  const auto total_gain = [](const Tree& tree) {
    return std::ranges::fold_left(tree.nodes | std::views::transform(&Node::gain), 0.0, std::plus());
  };
  const Tree by_gain = first_tree({.order = GrowthOptions::Order::leafwise, .max_depth = 0, .max_leaves = 16});
  const Tree by_depth = first_tree({.max_depth = 0, .max_leaves = 16});
  EXPECT_EQ(by_gain.nodes.size(), 31);
  EXPECT_EQ(first_tree({.max_depth = 0, .max_leaves = 8}).values, first_tree({.max_depth = 3}).values);
  EXPECT_GT(total_gain(by_gain), total_gain(by_depth));
  const Tree limited = first_tree({.rules = {.min_gain = 20, .min_leaf_weight = 100}});
  EXPECT_GT(limited.nodes.size(), 5);
  for (const Node& node : limited.nodes) EXPECT_TRUE(node.is_leaf() ? node.cover >= 100 : node.gain > 20);
}

TEST(Boosting, RandomCutsVaryAndStillLearn) {
  const Dataset data = random_dataset({.rows = 2000}, 5);
  const Dataset fresh = random_dataset({.rows = 2000}, 6);
  BoostingOptions options = plain(40, 3);
  options.growth.random_cuts = true;
  const ModelPtr model = Boosting(options).fit(data, kContext);
  EXPECT_NE(model->save(), Boosting(options).fit(data, kContext.branch(1))->save());
  EXPECT_GT(roc_auc(model->predict(fresh.inputs, kContext), fresh.target), 0.79);
}

TEST(Boosting, QuantileLossCoversItsShare) {
  const Dataset data = random_dataset({.rows = 4000, .classes = 0}, 7);
  const Dataset fresh = random_dataset({.rows = 4000, .classes = 0}, 8);
  for (const double level : {0.1, 0.9}) {
    const ModelPtr model = Boosting({.loss = LossKind::quantile,
                                     .alpha = level,
                                     .n_estimators = 40,
                                     .learning_rate = 0.15,
                                     .growth = {.max_depth = 3}})
                               .fit(data, kContext);
    std::vector<double> covered = model->predict(fresh.inputs, kContext);
    std::ranges::transform(covered, fresh.target, covered.begin(), std::greater());
    EXPECT_NEAR(mean(covered), level, 0.025);
  }
}

TEST(Boosting, RobustLossesIgnoreWildTargets) {
  Dataset data = random_dataset({.rows = 2000, .classes = 0}, 9);
  const Dataset fresh = random_dataset({.rows = 1000, .classes = 0}, 10);
  for (std::size_t row = 0; row < data.rows(); row += 50) data.target[row] = 1e4;
  const auto error = [&](LossKind loss) {
    const ModelPtr model =
        Boosting(
            {.loss = loss, .n_estimators = 50, .learning_rate = 0.15, .growth = {.rules = {.min_leaf_weight = 20}}})
            .fit(data, kContext);
    return 2 * Loss(LossKind::absolute, 0, fresh).on(fresh, model->predict(fresh.inputs, kContext));
  };
  EXPECT_LT(error(LossKind::absolute), 0.7);
  EXPECT_LT(error(LossKind::huber), 0.7);
  EXPECT_GT(error(LossKind::squared), 10);
}

TEST(Boosting, StopsEarlyOnRowsThatThePipelineCutFirst) {
  const Dataset data = random_dataset({.rows = 1000}, 11);
  BoostingOptions options = plain(500, 6);
  options.n_iter_no_change = 10;
  options.validation_fraction = 0.2;
  std::size_t prepared_rows = 0;
  const Preparation watched = [&](const Dataset& training, const Context& context) {
    prepared_rows = training.rows();
    return fit_rank_scale(training, context);
  };
  const ModelPtr model = Pipeline({watched}, std::make_shared<Boosting>(options)).fit(data, kContext);
  EXPECT_NEAR(prepared_rows, 800, 1);
  EXPECT_THAT(model->describe()["rounds"].get<int>(), testing::AllOf(testing::Gt(1), testing::Lt(30)));
}

}  // namespace
}  // namespace ledgerwood
