#include "ledgerwood/frontier/dea.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>
#include <interfaces/highs_c_api.h>

#include <ranges>

#include "frontier/random_units.h"
#include "ledgerwood/frontier/envelopment.h"

namespace ledgerwood {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

std::vector<double> plain_scores(const UnitSet& scored, const UnitSet& reference, const DeaMethod& method) {
  return {std::from_range,
          score_units(scored, reference, method, Context(1)) | std::views::transform(&UnitScore::score)};
}

double tie_objective(const LinearProgram& program, const LinearSolution& solution) {
  double sum = 0;
  for (std::size_t column = 0; column < solution.own.size(); ++column)
    sum += program.costs[column].tie_cost * solution.own[column];
  return sum;
}

// Units are scored against others too, which gives infeasible and super-efficient programs.
TEST(Simplex, AgreesWithHighsAndNeedsNoHelp) {
  int infeasible = 0;
  for (const auto shape : {UnitShape::smooth, UnitShape::coarse}) {
    const UnitSet units = random_units(30, 3, 2, 1, shape, Random(3));
    for (const DeaMethod& method : every_linear_method()) {
      SCOPED_TRACE(method_label(method));
      const Technology technology(units, all_rows(22), method);
      Envelopment envelopment(technology);
      for (Row unit = 16; unit < 28; ++unit) {
        envelopment.score(units[unit], unit < 19 && !method.weak_disposal ? unit : LinearProgram::kNoColumn);
        const LinearProgram& program = envelopment.program();
        const LinearSolution ours = Simplex().solve(program);
        LinearSolution theirs;
        solve_with_highs(program, theirs);
        ASSERT_EQ(ours.status, theirs.status) << unit;
        infeasible += ours.status == SolveStatus::infeasible ? 1 : 0;
        if (ours.status != SolveStatus::optimal ||
            (program.ceiling == 0 && program.numerator < 0 && ours.objective >= 0))
          continue;
        EXPECT_NEAR(ours.objective, theirs.objective, 1e-8) << unit;
        EXPECT_NEAR(tie_objective(program, ours), tie_objective(program, theirs), 1e-5) << unit;
      }
      EXPECT_EQ(envelopment.simplex().handed_over(), 0);
    }
  }
  EXPECT_GT(infeasible, 20);
}

TEST(Simplex, HandsAnUnboundedProgramToHighs) {
  LinearProgram program;
  program.reset({}, 1);
  program.add_slack(0, 1, {.cost = -1});
  program.add_slack(0, -1, {});
  Simplex simplex;
  EXPECT_EQ(simplex.solve(program).status, SolveStatus::unbounded);
  EXPECT_EQ(simplex.handed_over(), 1);
}

TEST(Simplex, HighsRunsWhereOtherCodeStartedItWithMoreThreads) {
  const std::unique_ptr<void, void (*)(void*)> other(Highs_create(), Highs_destroy);
  Highs_setBoolOptionValue(other.get(), "output_flag", 0);
  Highs_setIntOptionValue(other.get(), "threads", 2);
  Highs_run(other.get());
  LinearProgram program;
  program.reset({}, 1);
  program.add_slack(0, 1, {.cost = 1});
  LinearSolution solution;
  solve_with_highs(program, solution);
  EXPECT_EQ(solution.status, SolveStatus::optimal);
}

TEST(Simplex, PricesAlikeOnEveryInstructionSet) {
  const UnitSet units = random_units(45, 2, 2, 0, UnitShape::smooth, Random(1));
  const std::vector<double> expected = plain_scores(units, units, {});
  for (const std::int64_t disabled : {HWY_AVX2 - 1, 2 * HWY_AVX2 - 1}) {
    hwy::DisableTargets(disabled);
    EXPECT_THAT(plain_scores(units, units, {}), testing::Pointwise(DoubleNear(1e-10), expected));
  }
  hwy::DisableTargets(0);
}

TEST(Dea, GivesTheScorePeersAndTargetsOfAWorkedExample) {
  const UnitSet units{2, 1, 0, {1, 4, 1, 3, 1, 1, 4, 5, 1, 6, 1, 1}};
  const auto scores =
      score_units(units, units, {.returns = ReturnsToScale::crs, .slacks = DeaMethod::Slacks::sum}, Context(1));
  EXPECT_NEAR(scores[2].score, 0.5, 1e-12);
  EXPECT_THAT(scores[2].targets, ElementsAre(DoubleNear(2, 1e-12), DoubleNear(2.5, 1e-12), 1));
  ASSERT_EQ(scores[2].peers.size(), 2);
  EXPECT_NEAR(scores[2].peers[0].weight, 0.5, 1e-12);
  // On the frontier's flat edge: no proportional saving, but a slack.
  EXPECT_EQ(scores[3].score, 1);
  EXPECT_THAT(scores[3].slacks, ElementsAre(DoubleNear(3, 1e-12), 0, 0));
  EXPECT_EQ(scores[3].peers[0].unit, 1);
}

TEST(Dea, IgnoresUnitsOrderAndDuplicates) {
  for (const auto shape : {UnitShape::smooth, UnitShape::vast, UnitShape::coarse}) {
    const UnitSet units = random_units(60, 2, 2, 1, shape, Random(7));
    Rows order = all_rows(60);
    order.append_range(all_rows(20));
    Random(1).shuffle(order);
    UnitSet changed = units.take(order);
    for (std::size_t i = 0; i < changed.values.size(); ++i)
      changed.values[i] *= std::array{1e9, 1e-3, 7.0, 1e6, 0.3}[i % 5];
    std::vector<DeaMethod> methods = every_linear_method();
    methods.push_back({.measure = DeaMeasure::fdh});
    for (const DeaMethod& method : methods) {
      SCOPED_TRACE(fmt::format("{} shape {}", method_label(method), static_cast<int>(shape)));
      const std::vector<double> scores = plain_scores(units, units, method);
      EXPECT_THAT(scores, testing::Each(testing::AllOf(testing::Ge(0), testing::Le(1))));
      EXPECT_THAT(plain_scores(changed, changed, method), testing::Pointwise(DoubleNear(1e-7), take(scores, order)));
    }
  }
}

TEST(Dea, UnderConstantReturnsSizeDoesNotMatter) {
  const UnitSet vast = random_units(200, 3, 2, 1, UnitShape::vast, Random(2));
  UnitSet alike = vast;
  for (std::size_t i = 0; i < alike.values.size(); ++i) alike.values[i] /= vast.values[i / 6 * 6];
  for (const DeaMethod& method : every_linear_method()) {
    if (method.returns != ReturnsToScale::crs) continue;
    EXPECT_THAT(plain_scores(vast, vast, method),
                testing::Pointwise(DoubleNear(1e-9), plain_scores(alike, alike, method)))
        << method_label(method);
  }
}

TEST(Dea, TheFrameGivesTheScoresOfTheWholeSet) {
  for (const auto shape : {UnitShape::smooth, UnitShape::vast, UnitShape::coarse}) {
    const UnitSet units = random_units(500, 2, 2, 1, shape, Random(11));
    const UnitSet few = units.take(all_rows(40));
    std::vector<DeaMethod> methods = every_linear_method();
    methods.push_back({.measure = DeaMeasure::fdh, .orientation = Orientation::output});
    for (const DeaMethod& method : methods) {
      const Rows frame = frame_of(units, method, Context(1));
      if (shape == UnitShape::smooth && method.measure != DeaMeasure::fdh) {
        EXPECT_LT(frame.size(), 250);
      }
      EXPECT_THAT(plain_scores(few, units.take(frame), method),
                  testing::Pointwise(DoubleNear(1e-7), plain_scores(few, units, method)))
          << method_label(method) << " shape " << static_cast<int>(shape);
    }
  }
}

TEST(Dea, TargetsAreEfficientAndComeFromThePeers) {
  const UnitSet units = random_units(40, 3, 2, 1, UnitShape::smooth, Random(5));
  for (const DeaMethod& method : every_linear_method()) {
    if (method.weak_disposal) continue;
    UnitSet targets{3, 2, 1};
    for (const UnitScore& unit : score_units(units, units, method, Context(1))) {
      targets.values.append_range(unit.targets);
      double first_input = 0;
      for (const auto [peer, weight] : unit.peers) first_input += weight * units[peer][0];
      EXPECT_NEAR(unit.targets[0], first_input, 1e-7 * first_input);
    }
    EXPECT_THAT(plain_scores(targets, units, {DeaMeasure::sbm, method.returns, Orientation::none}),
                testing::Each(DoubleNear(1, 1e-6)))
        << method_label(method);
  }
}

TEST(Dea, SuperEfficiencyIsTheScoreAgainstTheOthers) {
  const UnitSet units = random_units(25, 2, 2, 0, UnitShape::smooth, Random(9));
  for (const auto measure : {DeaMeasure::radial, DeaMeasure::sbm, DeaMeasure::directional, DeaMeasure::fdh}) {
    const DeaMethod method{measure};
    const std::vector<UnitScore> super = super_efficiency(units, method, Context(2));
    for (const Row unit : all_rows(units.size())) {
      const UnitSet others = units.take(rows_where(units.size(), [&](Row other) { return other != unit; }));
      EXPECT_THAT(super[unit].score,
                  testing::NanSensitiveDoubleNear(plain_scores(units.take({{unit}}), others, method)[0], 1e-9));
    }
  }
}

TEST(Dea, TheRangeDirectionIgnoresAShiftBelowZero) {
  const UnitSet units = random_units(40, 2, 2, 0, UnitShape::smooth, Random(4));
  UnitSet shifted = units;
  for (double& value : shifted.values) value -= 1.5;
  const DeaMethod method{.measure = DeaMeasure::directional, .orientation = Orientation::none, .by_range = true};
  EXPECT_THAT(plain_scores(shifted, shifted, method),
              testing::Pointwise(DoubleNear(1e-9), plain_scores(units, units, method)));
}

TEST(Dea, AFaultyUnitGetsAReasonAndIsNoReference) {
  const UnitSet units{1, 1, 1, {2, 1, 1, 1, -5, 1, 1, 9, -1, 0, 9, 1, kMissing, 9, 1, 4, 1, 0}};
  const auto scores = score_units(units, units, {DeaMeasure::sbm, ReturnsToScale::crs, Orientation::none}, Context(1));
  EXPECT_THAT(std::vector(std::from_range, scores | std::views::transform(&UnitScore::reason)),
              ElementsAre("", "no output is positive", "a bad output is negative", "every input is zero",
                          "a figure is missing", ""));
  EXPECT_TRUE(std::isnan(scores[1].score));
  EXPECT_EQ(scores[0].score, 1);
  EXPECT_EQ(scores[5].score, 1);
}

}  // namespace
}  // namespace ledgerwood
