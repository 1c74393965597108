#include "ledgerwood/cluster/birch.h"

#include <gmock/gmock.h>

#include <map>

#include "ledgerwood/base/rows.h"
#include "ledgerwood/cluster/ward.h"

namespace ledgerwood {
namespace {

// Merges whichever two groups add least to the sum of squares, by trying every pair.
std::vector<int> ward_by_brute_force(const std::vector<double>& points, int groups) {
  std::vector<int> labels(std::from_range, all_rows(points.size() / 2));
  for (auto left = std::ssize(labels); left > groups; --left) {
    std::map<int, std::array<double, 3>> sums;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      auto& [n, x, y] = sums[labels[i]];
      std::tie(n, x, y) = std::tuple(n + 1, x + points[2 * i], y + points[2 * i + 1]);
    }
    std::tuple best(1e300, 0, 0);
    for (const auto& [a, p] : sums) {
      for (const auto& [b, q] : sums) {
        const double gap = std::hypot(p[1] / p[0] - q[1] / q[0], p[2] / p[0] - q[2] / q[0]);
        if (a < b) best = std::min(best, {gap * gap * p[0] * q[0] / (p[0] + q[0]), a, b});
      }
    }
    std::ranges::replace(labels, std::get<2>(best), std::get<1>(best));
  }
  return labels;
}

TEST(Ward, MatchesBruteForce) {
  Random random(1);
  std::vector<double> points(2 * 43);
  for (double& value : points) value = random.normal();
  for (const int groups : {1, 2, 7, 43, 50})
    EXPECT_EQ(adjusted_rand_index(ward_groups(points, 2, groups), ward_by_brute_force(points, groups)), 1) << groups;
}

TEST(Ward, EndsWhenEveryDistanceTies) { EXPECT_EQ(std::ranges::max(ward_groups(std::vector(40, 1.0), 2, 3)), 2); }

TEST(Birch, FindsBlobsThroughADeepTree) {
  Random random(2);
  std::vector<double> points;
  std::vector<int> truth;
  for (int i = 0; i < 900; ++i) {
    truth.push_back(static_cast<int>(random.below(4)));
    points.append_range(std::array{1e9 + 12 * truth.back() + random.normal(), random.normal()});
  }
  const BirchGroups found = birch(points, 2, {.threshold = 0.2, .branching = 4, .groups = 4}, Context(1));
  EXPECT_GT(found.subclusters, 100);
  EXPECT_EQ(adjusted_rand_index(found.labels, truth), 1);
  EXPECT_GE(std::ranges::count(found.labels, 0), std::ranges::count(found.labels, 1));
}

TEST(Birch, GivesOneGroupForPointsAllAlike) { EXPECT_EQ(birch(std::vector(20, 3.0), 2, {}, Context(1)).groups, 1); }

TEST(AdjustedRandIndex, MatchesAWorkedExample) {
  EXPECT_NEAR(adjusted_rand_index(std::array{0, 0, 1, 2}, std::array{0, 0, 1, 1}), 4.0 / 7, 1e-12);
}

}  // namespace
}  // namespace ledgerwood
