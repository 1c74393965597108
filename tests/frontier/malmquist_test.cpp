#include "ledgerwood/frontier/malmquist.h"

#include <gmock/gmock.h>

#include "frontier/random_units.h"
#include "ledgerwood/frontier/bootstrap.h"
#include "ledgerwood/frontier/dynamic.h"

namespace ledgerwood {
namespace {

UnitPanel panel_of_terms(const std::vector<UnitSet>& terms) {
  UnitPanel panel{{terms[0].inputs, terms[0].outputs, terms[0].bads}};
  const auto count = static_cast<Row>(terms[0].size());
  for (const UnitSet& term : terms) panel.units.values.append_range(term.values);
  for (Row row = 0; row < panel.units.size(); ++row) {
    panel.period.push_back(static_cast<std::int32_t>(row / count));
    if (row >= count) panel.steps.push_back({row - count, row});
  }
  return panel;
}

UnitSet term_of_banks(std::uint64_t seed) { return random_units(30, 3, 2, 1, UnitShape::smooth, Random(seed)); }

TEST(FiveFactors, AreAllOneForIdenticalYears) {
  for (const auto base : {IndexBase::global, IndexBase::adjacent}) {
    for (const FiveFactors& f :
         five_factors(panel_of_terms({term_of_banks(1), term_of_banks(1)}), 2, 1, base, Context(1)))
      EXPECT_THAT((std::array{f.dstfp, f.suec, f.putc, f.sec, f.dpc, f.tpc}), testing::Each(1));
  }
}

TEST(FiveFactors, MultiplyToTheIndex) {
  const UnitPanel panel = panel_of_terms({term_of_banks(1), term_of_banks(2), term_of_banks(3)});
  for (const auto base : {IndexBase::global, IndexBase::adjacent, IndexBase::so_far}) {
    for (const FiveFactors& f : five_factors(panel, 2, 1, base, Context(1)))
      EXPECT_NEAR(f.suec * f.putc * f.sec * f.dpc * f.tpc, f.dstfp, 1e-8);
  }
}

TEST(FiveFactors, MoreBadLoansLowerOnlyTheSustainableView) {
  UnitPanel panel = panel_of_terms({term_of_banks(1), term_of_banks(2)});
  const auto before = five_factors(panel, 2, 1, IndexBase::global, Context(1));
  const auto bank = std::ranges::min_element(before, {}, &FiveFactors::full_score) - before.begin();
  panel.units[panel.steps[bank].after].back() *= 2;
  const FiveFactors after = five_factors(panel, 2, 1, IndexBase::global, Context(1))[bank];
  EXPECT_LT(after.dstfp, 0.99 * before[bank].dstfp);
  EXPECT_EQ(std::tie(after.putc, after.sec, after.tpc),
            std::tie(before[bank].putc, before[bank].sec, before[bank].tpc));
}

TEST(FiveFactors, AsTheyStoodIgnoreLaterYears) {
  const auto early =
      five_factors(panel_of_terms({term_of_banks(1), term_of_banks(2)}), 2, 1, IndexBase::global, Context(1));
  const auto all = five_factors(panel_of_terms({term_of_banks(1), term_of_banks(2), term_of_banks(3)}), 2, 1,
                                IndexBase::so_far, Context(1));
  for (std::size_t step = 0; step < early.size(); ++step) EXPECT_NEAR(all[step].dstfp, early[step].dstfp, 1e-10);
}

TEST(Malmquist, ReadsGrowthForAllAsAShiftOfTheFrontier) {
  const UnitSet first = random_units(400, 2, 1, 0, UnitShape::smooth, Random(1));
  UnitSet second = first;
  for (std::size_t unit = 0; unit < second.size(); ++unit) second[unit][2] *= 1.1;
  for (const auto base : {IndexBase::global, IndexBase::adjacent}) {
    for (const MalmquistIndex& index : malmquist_indices(panel_of_terms({first, second}), {}, base, Context(2))) {
      EXPECT_NEAR(index.shift, 1.1, 1e-9);
      EXPECT_EQ(index.catch_up, 1);
    }
  }
}

TEST(Luenberger, MatchesAWorkedExample) {
  // Against (1, 1, 1), the unit (1, 0.5, 1) needs a weight of 1 - beta = 0.5 (1 + beta), so beta is a third.
  const UnitPanel panel = panel_of_terms({{1, 1, 1, {1, 0.5, 1}}, {1, 1, 1, {1, 1, 1}}});
  EXPECT_NEAR(luenberger_indices(panel, Context(1))[0], 4.0 / 3, 1e-12);
}

TEST(DynamicSbm, WithoutLinksIsTheMeanOfEachTerm) {
  const std::vector terms{term_of_banks(1), term_of_banks(2)};
  const DeaMethod method{DeaMeasure::sbm};
  const auto dynamic = dynamic_scores(terms, {}, method, Context(1));
  const auto first = score_units(terms[0], terms[0], method, Context(1));
  const auto second = score_units(terms[1], terms[1], method, Context(1));
  for (std::size_t unit = 0; unit < dynamic.size(); ++unit) {
    EXPECT_NEAR(dynamic[unit].overall, (first[unit].score + second[unit].score) / 2, 1e-9);
    EXPECT_NEAR(dynamic[unit].terms[1].score, second[unit].score, 1e-7);
  }
}

// The true frontier is y = x in both periods, so a unit's true score and index are known.
TEST(Bootstrap, IntervalsCoverTheTruthAndCorrectionHelps) {
  double covered = 0;
  double indices_covered = 0;
  double plain_error = 0;
  double corrected_error = 0;
  constexpr int kSamples = 20;
  constexpr int kUnits = 40;
  for (int sample = 0; sample < kSamples; ++sample) {
    Random random(sample);
    std::vector terms(2, UnitSet{1, 1});
    for (int unit = 0; unit < kUnits; ++unit) {
      const double lasting = random.normal();
      for (UnitSet& term : terms)
        term.values.append_range(std::array{1 + 0.3 * std::abs(0.6 * lasting + 0.8 * random.normal()), 1.0});
    }
    const DeaMethod method{.returns = ReturnsToScale::crs};
    const Context context(1, sample);
    const BootstrapEstimate score = bootstrap_scores(terms[0], method, {200, 0.95}, context)[0];
    const BootstrapEstimate index =
        bootstrap_malmquist(panel_of_terms(terms), Orientation::input, {50, 0.95}, context)[0];
    const double truth = 1 / terms[0][0][0];
    const double true_index = terms[0][0][0] / terms[1][0][0];
    covered += score.lower <= truth && truth <= score.upper ? 1 : 0;
    indices_covered += index.lower - 1e-9 <= true_index && true_index <= index.upper + 1e-9 ? 1 : 0;
    plain_error += score_units(terms[0], terms[0], method, context)[0].score - truth;
    corrected_error += score.corrected - truth;
  }
  EXPECT_GE(covered / kSamples, 0.8);
  EXPECT_EQ(indices_covered, kSamples);
  EXPECT_LT(std::abs(corrected_error), plain_error / 2);
}

TEST(Bootstrap, RefusesWhenNearlyAllAreEfficient) {
  EXPECT_THAT(bootstrap_scores({1, 1, 0, {1, 1, 2, 2, 3, 3, 4, 3}}, {}, {}, Context(1)), testing::IsEmpty());
}

}  // namespace
}  // namespace ledgerwood
