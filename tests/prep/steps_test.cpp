#include <gmock/gmock.h>

#include <algorithm>

#include "ledgerwood/analysis/catalogue.h"
#include "ledgerwood/analysis/model_section.h"
#include "ledgerwood/prep/donor_tree.h"
#include "ledgerwood/prep/neighbour_imputer.h"
#include "ledgerwood/prep/select.h"
#include "support/datasets.h"

namespace ledgerwood {
namespace {

// Whole numbers, so that ties and equal rows are common and every sum is exact.
Matrix points_with_gaps(std::size_t rows, std::size_t columns, double missing, Random& random) {
  Matrix points(rows, columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (float& value : points[row]) value = random.uniform() < missing ? NAN : std::round(3 * random.normal());
  }
  return points;
}

float fill_by_brute_force(const Matrix& points, const Rows& allowed, std::span<const float> query, std::size_t column) {
  std::vector<std::pair<float, Row>> donors;
  for (const Row row : allowed) {
    float sum = 0;
    float shared = 0;
    for (std::size_t c = 0; c < query.size(); ++c) {
      const float step = query[c] - points[row][c];
      sum += std::isnan(step) ? 0 : step * step;
      shared += std::isnan(step) ? 0 : 1;
    }
    if (shared > 0 && !std::isnan(points[row][column])) donors.emplace_back(sum / shared, row);
  }
  std::ranges::sort(donors);
  donors.resize(std::min<std::size_t>(donors.size(), 4));
  double sum = 0;
  double weights = 0;
  for (const auto& [squared, row] : donors) {
    const double weight = donors[0].first == 0 ? static_cast<double>(squared == 0) : std::pow(squared, -0.5);
    sum += weight * points[row][column];
    weights += weight;
  }
  return static_cast<float>(sum / weights);
}

TEST(DonorTree, FillsAsBruteForceDoes) {
  Random random(1);
  for (const auto& [columns, missing] : {std::pair{2, 0.3}, {4, 0.01}, {19, 0.1}, {6, 0.8}}) {
    const Matrix points = points_with_gaps(450, columns, missing, random);
    const Matrix queries = points_with_gaps(40, columns, 0.3, random);
    std::vector<double> times(points.rows());
    for (double& time : times) time = random.below(20);
    const DonorTree tree(points, times);
    Matrix expected = queries;
    for (Row query = 0; query < queries.rows(); ++query) {
      const Rows allowed = rows_where(points.rows(), [&](Row row) { return times[row] <= times[query]; });
      for (int c = 0; c < columns; ++c) {
        if (std::isnan(queries[query][c])) expected[query][c] = fill_by_brute_force(points, allowed, queries[query], c);
      }
    }
    for_each_instruction_set([&] {
      Matrix filled = queries;
      tree.fill(filled, times, 4, kContext);
      for (Row query = 0; query < queries.rows(); ++query)
        EXPECT_THAT(filled[query], testing::Pointwise(testing::NanSensitiveFloatNear(1e-5), expected[query]));
    });
  }
}

TEST(NeighbourImputer, FillsNoTrainingRowFromALaterPeriod) {
  const Dataset data{
      .inputs = {4, {Input::of_numbers("size", {1, 2, 9, 2}), Input::of_numbers("debt", {NAN, NAN, 5, 7})}},
      .year = {2019, 2020, 2020, 2021}};
  const TransformPtr imputer = impute_from_neighbours(1)(data, kContext);
  EXPECT_THAT(imputer->apply_to_training(data, kContext).columns[1].view(),
              testing::ElementsAre(testing::IsNan(), testing::FloatNear(5, 0.03), 5, 7));
  EXPECT_NEAR(imputer->apply(data.inputs, kContext).columns[1].view()[1], 7, 0.03);
}

TEST(NeighbourImputer, LeavesCategoriesAndEmptyColumnsAlone) {
  Dataset data = random_dataset({.rows = 200, .numbers = 3, .missing = 0.1, .categories = 3}, 2);
  data.inputs.columns = {data.inputs.columns.back(), Input::of_numbers("empty", std::vector<float>(200, NAN))};
  const TransformPtr imputer = load_neighbour_imputer(impute_from_neighbours(5)(data, kContext)->save());
  const Inputs filled = imputer->apply(data.inputs, kContext);
  for (const int i : {0, 1}) EXPECT_EQ(filled.columns[i].values, data.inputs.columns[i].values);
}

// The figures are those of scikit-learn's f_regression.
TEST(Selection, ReportsTheFTestOfANumericTarget) {
  const Dataset data{{6,
                      {Input::of_numbers("a", {1, 2, 3, 4, 5, 7}), Input::of_numbers("b", {3, 1, 4, 1, 5, 9}),
                       Input::of_numbers("c", {2, 7, 1, 8, 2, 3})}},
                     {0.1, 0.15, 0.4, 0.3, 0.55, 0.6}};
  const Json selected =
      select_inputs({.count = 2, .test = RelevanceTest::f_test})(data, kContext)->describe()["selected_inputs"];
  ASSERT_EQ(selected.size(), 2);
  EXPECT_EQ(selected[0]["input"], "a");
  EXPECT_NEAR(selected[0]["f_ratio"], 24.1003584229, 1e-8);
  EXPECT_NEAR(selected[0]["p_value"], 0.00799096265137, 1e-10);
  EXPECT_NEAR(selected[1]["f_ratio"], 7.0358974359, 1e-8);
  EXPECT_NEAR(selected[1]["p_value"], 0.0568316874707, 1e-10);
}

TEST(ModelSection, DrawsARegressionTree) {
  const ModelPtr model = make_learner("tree", {{"max_depth", "2"}})->fit(random_dataset({.classes = 0}, 1), kContext);
  const Section section = model_section(model->describe());
  const auto drawn =
      std::ranges::find_if(section.parts, [](auto& part) { return std::holds_alternative<Chart>(part); });
  ASSERT_NE(drawn, section.parts.end());
  const Json& nodes = std::get<Chart>(*drawn).layout["annotations"];
  EXPECT_EQ(nodes.size(), 7);
  for (const Json& node : nodes) EXPECT_THAT(node["text"].get<std::string>(), testing::HasSubstr("<br>mean "));
}

}  // namespace
}  // namespace ledgerwood
