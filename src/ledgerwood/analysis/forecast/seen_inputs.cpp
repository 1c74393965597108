#include "ledgerwood/analysis/forecast/seen_inputs.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ledgerwood/analysis/supervised/input_choice.h"
#include "ledgerwood/base/saved.h"

namespace ledgerwood {
namespace {

struct SeenInput {
  Row place = 0;
  Rows categories;  // the codes that were seen, in order; none for a number or a text
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeenInput, place, categories)

Input recoded(const Input& input, const Rows& seen) {
  check_saved(input.is_category() && !input.is_text() && std::ranges::max(seen) < input.categories->size(),
              "its categories");
  std::vector<float> codes(input.categories->size(), NAN);
  for (std::size_t i = 0; i < seen.size(); ++i) codes[seen[i]] = static_cast<float>(i);
  std::vector<float> values = *input.values;
  for (float& value : values) value = std::isnan(value) ? NAN : codes[static_cast<std::size_t>(value)];
  Input narrowed = input.with(std::move(values));
  narrowed.categories = std::make_shared<const std::vector<std::string>>(take(*input.categories, seen));
  return narrowed;
}

Rows codes_in(const Input& input) {
  if (!input.is_category() || input.is_text()) return {};
  std::vector<bool> seen(input.categories->size());
  for (const float code : input.view()) {
    if (!std::isnan(code)) seen[static_cast<std::size_t>(code)] = true;
  }
  return rows_where(seen.size(), [&](Row code) { return seen[code]; });
}

class SeenInputs : public Transform {
 public:
  explicit SeenInputs(std::vector<SeenInput> kept) : kept_(std::move(kept)) {}

  Inputs apply(const Inputs& inputs, const Context& /*context*/) const override {
    Inputs seen{.rows = inputs.rows};
    for (const auto& [place, categories] : kept_) {
      check_saved(place < inputs.columns.size(), "its inputs");
      seen.columns.push_back(categories.empty() ? inputs.columns[place] : recoded(inputs.columns[place], categories));
    }
    return seen;
  }

  Json save() const override { return {{"kind", "seen_inputs"}, {"kept", kept_}}; }

 private:
  std::vector<SeenInput> kept_;
};

}  // namespace

Preparation keep_seen_inputs(const Schema& schema) {
  return [specs = schema.inputs](const Dataset& data, const Context&) {
    const std::vector<Input>& columns = data.inputs.columns;
    const Rows rows = all_rows(data.rows());
    std::set<std::pair<InputSpec::Origin, std::string>> constant_sources;
    for (std::size_t i = 0; i < specs.size(); ++i) {
      if (specs[i].is_current() && is_constant(columns[i], rows))
        constant_sources.emplace(specs[i].origin, specs[i].source);
    }
    std::vector<SeenInput> kept;
    std::set<std::string_view> distinct;
    for (Row i = 0; i < columns.size(); ++i) {
      const Input& input = columns[i];
      if ((i < specs.size() && constant_sources.contains({specs[i].origin, specs[i].source})) ||
          is_constant(input, rows))
        continue;
      const bool fresh =
          distinct.emplace(reinterpret_cast<const char*>(input.view().data()), input.view().size_bytes()).second;
      if (fresh || input.is_category() || input.direction != 0) kept.push_back({i, codes_in(input)});
    }
    if (kept.empty()) kept.emplace_back();  // learners need a column, even one that teaches nothing
    return std::make_shared<SeenInputs>(std::move(kept));
  };
}

TransformPtr load_seen_inputs(const Json& saved) { return std::make_shared<SeenInputs>(saved.at("kept")); }

}  // namespace ledgerwood
