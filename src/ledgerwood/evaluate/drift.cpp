#include "ledgerwood/evaluate/drift.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ledgerwood/base/saved.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kCommonCategories = 20;
// An empty bin would make the index infinite.
constexpr double kLeastShare = 1e-4;

std::vector<double> as_shares(std::vector<double> counts) {
  const double rows = std::reduce(counts.begin(), counts.end());
  for (double& count : counts) count /= rows;
  return counts;
}

std::vector<double> shares_of(const Input& input, const std::vector<float>& marks) {
  std::vector<double> counts;
  Distribution{.marks = marks}.count(input, counts);
  return as_shares(std::move(counts));
}

}  // namespace

Distribution Distribution::of(const Input& input) {
  if (input.is_text()) return {input.name, {}, shares_of(input, {})};  // its codes mean nothing in another file
  std::vector<float> present;
  const std::size_t step = input.view().size() / 20'000 + 1;  // enough rows to place deciles
  for (std::size_t row = 0; row < input.view().size(); row += step) {
    if (!std::isnan(input.view()[row])) present.push_back(input.view()[row]);
  }
  std::ranges::sort(present);
  std::vector<float> marks;
  for (std::size_t decile = 1; decile < 10 && !present.empty(); ++decile)
    marks.push_back(present[(present.size() - 1) * decile / 10]);
  if (input.is_category()) marks = present;
  marks.erase(std::ranges::unique(marks).begin(), marks.end());
  if (input.is_category()) {
    std::ranges::stable_sort(marks, std::greater(),
                             [&](float code) { return std::ranges::equal_range(present, code).size(); });
    marks.resize(std::min(marks.size(), kCommonCategories));
  }
  return {input.name, marks, shares_of(input, marks)};
}

void Distribution::count(const Input& input, std::vector<double>& counts) const {
  counts.resize(marks.size() + 2);
  for (const float value : input.view()) {
    const auto mark = input.is_category() ? std::ranges::find(marks, value) - marks.begin()
                                          : std::ranges::count_if(marks, [&](float edge) { return edge < value; });
    ++counts[std::isnan(value) ? marks.size() + 1 : mark];
  }
}

double Distribution::stability_index(const Input& input) const { return index_of_counts(shares_of(input, marks)); }

double Distribution::index_of_counts(const std::vector<double>& counts) const {
  check_saved(shares.size() == marks.size() + 2, "an input's distribution");
  const std::vector<double> now = as_shares(counts);
  double index = 0;
  for (std::size_t bin = 0; bin < shares.size(); ++bin) {
    const double actual = std::max(now[bin], kLeastShare);
    const double expected = std::max(shares[bin], kLeastShare);
    index += (actual - expected) * std::log(actual / expected);
  }
  return index;
}

std::string_view stability_verdict(double index) {
  return index < 0.1 ? "stable" : index <= 0.25 ? "moving" : "shifted";
}

}  // namespace ledgerwood
