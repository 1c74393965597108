#include "ledgerwood/text/text_components.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ledgerwood/base/saved.h"
#include "ledgerwood/math/matrix.h"
#include "ledgerwood/math/principal_axes.h"
#include "ledgerwood/model/pipeline.h"

namespace ledgerwood {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TextPlace, input, text, rows, first, second)

namespace {

// A name, such as an industry's, and not a description: 100 letters or 33 Chinese characters.
constexpr std::size_t kShortTextBytes = 100;
constexpr std::size_t kMostPlaces = 300;
// Below this share of the variance, an axis is the rounding of single precision.
constexpr double kLeastVariance = 1e-6;

std::string text_component_name(const std::string& input, std::size_t place) {
  return fmt::format("{} (PC{})", input, place + 1);
}

struct Projection {
  Matrix centred(Matrix embeddings) const {
    for (std::size_t row = 0; row < embeddings.rows(); ++row)
      std::ranges::transform(embeddings[row], centre, embeddings[row].begin(), std::minus());
    return embeddings;
  }

  Matrix coordinates(Matrix embeddings) const {
    Matrix product;
    multiply(centred(std::move(embeddings)).view(), axes, product);
    return product;
  }

  std::string input;
  std::vector<float> centre;
  Matrix axes;  // a component a column
};

struct TextsInUse {
  explicit TextsInUse(const Input& input) : rows(input.categories->size()) {
    for (const float code : input.view()) {
      if (!std::isnan(code)) ++rows[static_cast<Row>(code)];
    }
    codes = rows_where(rows.size(), [&](Row code) { return rows[code] > 0; });
  }

  std::vector<std::size_t> rows;  // for each text of the file
  Rows codes;
};

// Those of the sum of the rows' outer products, with variances as shares. With fewer rows than columns, the rows' own
// inner products have the same variances, and are a far smaller problem.
std::vector<PrincipalAxis> leading_axes(const Matrix& rows, std::size_t most) {
  const Matrix columns(rows.view().transposed());
  const bool few = rows.rows() < rows.columns();
  Matrix product;
  few ? multiply(rows.view(), columns, product) : multiply(columns.view(), rows, product);
  std::vector<double> square;
  double total = 0;
  for (std::size_t i = 0; i < product.rows(); ++i) {
    square.append_range(product[i]);
    total += product[i][i];
  }
  std::vector<PrincipalAxis> axes = principal_axes(square, product.rows());
  std::erase_if(axes, [&](const PrincipalAxis& axis) { return !(axis.variance > kLeastVariance * total); });
  axes.resize(std::min(axes.size(), most));
  for (auto& [variance, direction] : axes) {
    if (few) {
      std::vector<double> mix(rows.columns());
      for (std::size_t c = 0; c < mix.size(); ++c)
        mix[c] = std::inner_product(direction.begin(), direction.end(), columns[c].begin(), 0.0) / std::sqrt(variance);
      direction = std::move(mix);
    }
    variance /= total;
  }
  return axes;
}

Matrix as_columns(std::span<const PrincipalAxis> axes, std::size_t width, std::size_t count) {
  Matrix matrix(width, count);
  for (std::size_t c = 0; c < std::min(count, axes.size()); ++c) {
    for (std::size_t i = 0; i < width; ++i) matrix[i][c] = static_cast<float>(axes[c].direction[i]);
  }
  return matrix;
}

void describe_places(const Input& input, const TextsInUse& used, const Projection& plane, Json& places) {
  Rows codes = used.codes;
  std::erase_if(codes, [&](Row code) { return (*input.categories)[code].size() > kShortTextBytes; });
  std::ranges::stable_sort(codes, std::greater(), [&](Row code) { return used.rows[code]; });
  if (codes.size() > kMostPlaces) codes.erase(codes.begin() + kMostPlaces, codes.end());
  const Matrix at = plane.coordinates(input.embeddings->take(codes));
  for (std::size_t i = 0; i < codes.size(); ++i)
    places.push_back(TextPlace{input.name, (*input.categories)[codes[i]], used.rows[codes[i]], at[i][0], at[i][1]});
}

// A text counts once for each of its rows.
Projection fit_projection(const Input& input, std::size_t components, Json& description) {
  const TextsInUse used(input);
  const std::size_t width = input.embeddings->columns();
  const auto rows = static_cast<double>(std::reduce(used.rows.begin(), used.rows.end()));
  const auto share = [&](Row code) { return static_cast<double>(used.rows[code]) / rows; };
  std::vector<double> centre(width);
  for (const Row code : used.codes) {
    for (std::size_t i = 0; i < width; ++i) centre[i] += share(code) * (*input.embeddings)[code][i];
  }
  Projection projection{input.name, {centre.begin(), centre.end()}};
  Matrix weighted = projection.centred(input.embeddings->take(used.codes));
  for (std::size_t row = 0; row < weighted.rows(); ++row) {
    for (float& value : weighted[row]) value *= static_cast<float>(std::sqrt(share(used.codes[row])));
  }
  const std::vector<PrincipalAxis> axes = leading_axes(weighted, std::max<std::size_t>(components, 2));
  projection.axes = as_columns(axes, width, 2);
  describe_places(input, used, projection, description["text_map"]);

  const std::size_t kept = std::min(components, axes.size());
  // A text that never varies in these rows leaves one constant, so that the learner still has an input.
  projection.axes = as_columns(axes, width, std::max<std::size_t>(kept, 1));
  description["text_components"].push_back(
      {{"input", input.name},
       {"distinct_texts", used.codes.size()},
       {"components", kept},
       {"share_of_variance",
        std::ranges::fold_left(axes | std::views::take(kept) | std::views::transform(&PrincipalAxis::variance), 0.0,
                               std::plus())}});
  return projection;
}

class TextComponents : public Transform {
 public:
  TextComponents(const Inputs& training, std::size_t components) : description_{{"text_map", Json::array()}} {
    for (const Input& input : training.columns) {
      if (input.is_text()) projections_.push_back(fit_projection(input, components, description_));
    }
  }

  explicit TextComponents(const Json& saved) : description_(saved.at("description")) {
    for (const Json& part : saved.at("projections"))
      projections_.push_back({part.at("input"), part.at("centre"), Matrix::load(part.at("axes"))});
  }

  Inputs apply(const Inputs& inputs, const Context& /*context*/) const override {
    Inputs result{.rows = inputs.rows};
    std::ranges::copy_if(inputs.columns, std::back_inserter(result.columns), std::not_fn(&Input::is_text));
    for (const Projection& projection : projections_) {
      const Input* input = inputs.find(projection.input);
      if (input == nullptr) throw DamagedModel("a text that it reads");
      check_saved(input->is_text() && input->embeddings->columns() == projection.centre.size() &&
                      projection.axes.rows() == projection.centre.size(),
                  "a text's components");
      const Rows codes = TextsInUse(*input).codes;
      const Matrix at = projection.coordinates(input->embeddings->take(codes));
      std::vector<float> by_code(input->categories->size());
      for (std::size_t c = 0; c < at.columns(); ++c) {
        for (std::size_t i = 0; i < codes.size(); ++i) by_code[codes[i]] = at[i][c];
        std::vector<float> values = *input->values;
        for (float& value : values) value = std::isnan(value) ? NAN : by_code[static_cast<Row>(value)];
        result.columns.push_back(
            Input{.name = text_component_name(input->name, c), .from_text = true}.with(std::move(values)));
      }
    }
    return result;
  }

  // Puts each text in the place of its components.
  Explanation gathered(Explanation parts, const Inputs& inputs) const {
    for (const Projection& projection : projections_) {
      std::vector<double> sum(inputs.rows);
      for (std::size_t c = 0; c < projection.axes.columns(); ++c) {
        const Input* component = parts.inputs.find(text_component_name(projection.input, c));
        if (component == nullptr) continue;
        const std::ptrdiff_t place = component - parts.inputs.columns.data();
        std::ranges::transform(sum, parts.contributions[place], sum.begin(), std::plus());
        parts.inputs.columns.erase(parts.inputs.columns.begin() + place);
        parts.contributions.erase(parts.contributions.begin() + place);
      }
      parts.inputs.columns.push_back(*inputs.find(projection.input));
      parts.contributions.push_back(std::move(sum));
    }
    return parts;
  }

  Json save() const override {
    Json saved = {{"description", description_}, {"projections", Json::array()}};
    for (const auto& [input, centre, axes] : projections_)
      saved["projections"].push_back({{"input", input}, {"centre", centre}, {"axes", axes.save()}});
    return saved;
  }
  Json describe() const override { return description_; }

 private:
  std::vector<Projection> projections_;
  Json description_;
};

class TextModel : public Model {
 public:
  TextModel(TextComponents components, ModelPtr model) : components_(std::move(components)), model_(std::move(model)) {}

  ScoreUnit unit() const override { return model_->unit(); }
  int outputs() const override { return model_->outputs(); }

  std::vector<double> raw_scores(const Inputs& inputs, const Context& context) const override {
    return model_->raw_scores(components_.apply(inputs, context), context);
  }

  PredictionBand band(const Inputs& inputs, double coverage, const Context& context) const override {
    return model_->band(components_.apply(inputs, context), coverage, context);
  }

  Explanation explain(const Inputs& inputs, int output, const Context& context) const override {
    return components_.gathered(model_->explain(components_.apply(inputs, context), output, context), inputs);
  }

  Json save() const override {
    Json saved = {{"kind", "text"}, {"components", components_.save()}};
    saved["model"] = model_->save();
    return saved;
  }

  Json describe() const override {
    Json description = model_->describe();
    description.update(components_.describe());
    return description;
  }

 private:
  TextComponents components_;
  ModelPtr model_;
};

class TextLearner : public Learner {
 public:
  TextLearner(LearnerPtr learner, int components) : learner_(std::move(learner)), components_(components) {}

  void declare(OptionSet& options) override { learner_->declare(options); }
  double stopping_share() const override { return learner_->stopping_share(); }
  bool calibrates() const override { return learner_->calibrates(); }

  ModelPtr fit(const Dataset& data, const Context& context) const override {
    return fit_and_hold_out(data, context).model;
  }

  HeldOutFit fit_and_hold_out(const Dataset& data, const Context& context) const override {
    if (std::ranges::none_of(data.inputs.columns, &Input::is_text)) return learner_->fit_and_hold_out(data, context);
    TextComponents components(data.inputs, components_);
    HeldOutFit fitted = learner_->fit_and_hold_out(transformed(data, components, context), context);
    return {std::make_shared<TextModel>(std::move(components), fitted.model), std::move(fitted.scores)};
  }

 private:
  LearnerPtr learner_;
  int components_;
};

}  // namespace

LearnerPtr with_text_components(LearnerPtr learner, int components) {
  return std::make_shared<TextLearner>(std::move(learner), components);
}

ModelPtr load_text_model(const Json& saved, const Loader& load) {
  return std::make_shared<TextModel>(TextComponents(saved.at("components")), load.model(saved.at("model")));
}

std::vector<TextPlace> text_places(const Json& description) {
  return description.contains("text_map") ? description["text_map"].get<std::vector<TextPlace>>()
                                          : std::vector<TextPlace>();
}

}  // namespace ledgerwood
