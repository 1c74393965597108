#include "ledgerwood/analysis/forecast/anchored.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ledgerwood/analysis/supervised/reasons.h"
#include "ledgerwood/base/saved.h"
#include "ledgerwood/math/statistics.h"

namespace ledgerwood {
namespace {

constexpr double kUnbounded = std::numeric_limits<float>::max();

struct Anchor {
  // Each row's latest value that is known, or NaN.
  std::vector<double> latest(const Inputs& inputs) const {
    std::vector<double> values(inputs.rows, kMissing);
    for (const std::string& name : history) {
      const Input* input = inputs.find(name);
      check_saved(input != nullptr, "the history of its target");
      for (std::size_t row = 0; row < inputs.rows; ++row) {
        if (std::isnan(values[row])) values[row] = input->view()[row];
      }
    }
    return values;
  }

  std::vector<double> starts(const Inputs& inputs) const {
    std::vector<double> values = latest(inputs);
    for (double& value : values) value = std::isnan(value) ? usual : std::min(std::max(value, low), high);
    return values;
  }

  double size(double start) const { return least_size + std::abs(start); }

  // Adds what the firm's own past says of its start, on the scale of the move.
  Inputs with_past(Inputs inputs, const std::vector<double>& from) const {
    if (history.size() < 2) return inputs;
    std::vector<std::span<const float>> series;
    series.reserve(history.size());
    for (const std::string& name : history) series.push_back(inputs.find(name)->view());
    std::vector<float> over_last(inputs.rows, NAN);
    std::vector<float> over_usual(inputs.rows, NAN);
    std::vector<float> swings(inputs.rows, NAN);
    std::vector<double> past;
    for (std::size_t row = 0; row < inputs.rows; ++row) {
      past.clear();
      double swing = 0;
      for (const std::span<const float> period : std::span(series).subspan(1)) {
        if (std::isnan(period[row])) continue;
        swing += std::abs(period[row] - (past.empty() ? from[row] : past.back()));
        past.push_back(period[row]);
      }
      if (past.empty()) continue;
      const auto scaled = [&](double move) {
        return static_cast<float>(std::clamp(move / size(from[row]), -1e9, 1e9));
      };
      over_last[row] = scaled(from[row] - past.front());
      over_usual[row] = scaled(from[row] - quantile(past, 0.5));
      swings[row] = scaled(swing / static_cast<double>(past.size()));
    }
    const std::string& name = history.front();
    inputs.columns.push_back(Input::of_numbers(name + " over its last value", std::move(over_last)));
    inputs.columns.push_back(Input::of_numbers(name + " over its usual level", std::move(over_usual)));
    inputs.columns.push_back(Input::of_numbers("volatility of " + name, std::move(swings)));
    return inputs;
  }

  std::vector<std::string> history;
  double usual = 0;  // the start of a row that has no value
  double low = -kUnbounded;
  double high = kUnbounded;
  double least_size = 1;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Anchor, history, usual, low, high, least_size)

// An extreme ratio is a poor start, since it comes of a small denominator. An extreme amount is a good one.
void limit_starts(Anchor& anchor, const std::vector<double>& now, const std::vector<double>& next) {
  const auto misses = [&](double low, double high) {
    double sum = 0;
    for (std::size_t i = 0; i < now.size(); ++i) sum += std::abs(next[i] - std::min(std::max(now[i], low), high));
    return sum;
  };
  double least = misses(anchor.low, anchor.high);
  for (const double tail : {0.01, 0.025, 0.05}) {
    const double low = quantile(now, tail);
    const double high = quantile(now, 1 - tail);
    if (const double sum = misses(low, anchor.high); sum < least) std::tie(least, anchor.low) = std::pair(sum, low);
    if (const double sum = misses(anchor.low, high); sum < least) std::tie(least, anchor.high) = std::pair(sum, high);
  }
}

// The size under which moves are most alike, whatever their starts.
double choose_least_size(const std::vector<double>& starts, const std::vector<double>& next) {
  std::vector<double> sizes;
  std::vector<double> log_moves;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    if (next[i] == starts[i]) continue;
    sizes.push_back(std::abs(starts[i]));
    log_moves.push_back(std::log(std::abs(next[i] - starts[i])));
  }
  if (sizes.empty()) return 1;
  const auto unevenness = [&](double least) {
    std::vector<double> scaled = log_moves;
    for (std::size_t i = 0; i < scaled.size(); ++i) scaled[i] -= std::log(least + sizes[i]);
    const double centre = quantile(scaled, 0.5);
    for (double& move : scaled) move = std::abs(move - centre);
    return mean(scaled);
  };
  std::vector<double> tried = {std::exp(quantile(log_moves, 0.1))};
  while (tried.size() < 10) tried.push_back(3 * tried.back());
  return std::ranges::min(tried, {}, unevenness);
}

Anchor fit_anchor(std::vector<std::string> history, const Dataset& data) {
  Anchor anchor{std::move(history), quantile(data.target, 0.5)};
  const std::vector<double> latest = anchor.latest(data.inputs);
  const Rows known = rows_where(data.rows(), [&](Row row) { return !std::isnan(latest[row]); });
  if (!known.empty()) limit_starts(anchor, take(latest, known), take(data.target, known));
  anchor.least_size = choose_least_size(anchor.starts(data.inputs), data.target);
  return anchor;
}

class AnchoredModel : public Model {
 public:
  AnchoredModel(Anchor anchor, ModelPtr model) : anchor_(std::move(anchor)), model_(std::move(model)) {}

  ScoreUnit unit() const override { return ScoreUnit::target; }

  std::vector<double> raw_scores(const Inputs& inputs, const Context& context) const override {
    const std::vector<double> starts = anchor_.starts(inputs);
    return moved(starts, model_->raw_scores(anchor_.with_past(inputs, starts), context));
  }

  PredictionBand band(const Inputs& inputs, double coverage, const Context& context) const override {
    const std::vector<double> starts = anchor_.starts(inputs);
    auto [lower, upper] = model_->band(anchor_.with_past(inputs, starts), coverage, context);
    return {moved(starts, std::move(lower)), moved(starts, std::move(upper))};
  }

  // The usual move differs by row, so it goes with the starting value and the base is 0.
  Explanation explain(const Inputs& inputs, int output, const Context& context) const override {
    const std::vector<double> starts = anchor_.starts(inputs);
    Explanation explanation = model_->explain(anchor_.with_past(inputs, starts), output, context);
    for (std::vector<double>& column : explanation.contributions) {
      for (std::size_t row = 0; row < inputs.rows; ++row) column[row] *= anchor_.size(starts[row]);
    }
    explanation.inputs.columns.push_back(
        Input::of_numbers(std::string(kStartingValue), {starts.begin(), starts.end()}));
    explanation.contributions.push_back(moved(starts, std::vector(inputs.rows, std::exchange(explanation.base, 0))));
    return explanation;
  }

  Json save() const override {
    Json saved = {{"kind", "anchored"}, {"anchor", anchor_}};
    saved["model"] = model_->save();
    return saved;
  }
  Json describe() const override { return model_->describe(); }

 private:
  std::vector<double> moved(const std::vector<double>& starts, std::vector<double> moves) const {
    for (std::size_t row = 0; row < moves.size(); ++row)
      moves[row] = starts[row] + anchor_.size(starts[row]) * moves[row];
    return moves;
  }

  Anchor anchor_;
  ModelPtr model_;
};

}  // namespace

ModelPtr Anchored::fit(const Dataset& data, const Context& context) const {
  Anchor anchor = fit_anchor(history_, data);
  const std::vector<double> starts = anchor.starts(data.inputs);
  Dataset moves = data.with(anchor.with_past(data.inputs, starts));
  for (Row row = 0; row < data.rows(); ++row)
    moves.target[row] = (data.target[row] - starts[row]) / anchor.size(starts[row]);
  return std::make_shared<AnchoredModel>(std::move(anchor), learner_->fit(moves, context));
}

ModelPtr load_anchored(const Json& saved, const Loader& load) {
  ModelPtr model = load.model(saved.at("model"));
  check_saved(model->outputs() == 1, "its forecast");
  return std::make_shared<AnchoredModel>(saved.at("anchor"), std::move(model));
}

}  // namespace ledgerwood
