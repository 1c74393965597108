#include "ledgerwood/model/blend.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "ledgerwood/base/saved.h"

namespace ledgerwood {
namespace {

double smoothed_log_odds(double probability) {
  return std::log((probability + kVoteSmoothing) / (1 - probability + kVoteSmoothing));
}

// With more than two classes, a score is the logarithm of a share.
double smoothed_log(double probability) { return std::log(probability + kVoteSmoothing); }

// Stretches each row's contributions by one factor, so that they add up to the move in log-odds.
void restate_as_log_odds(Explanation& explanation, double (*log_odds)(double) = smoothed_log_odds) {
  constexpr double kNudge = 1e-9;
  const double base = explanation.base;
  std::vector<double> stretch(explanation.inputs.rows);
  for (const std::vector<double>& column : explanation.contributions) {
    std::ranges::transform(stretch, column, stretch.begin(), std::plus());
  }
  for (double& move : stretch) {
    if (std::abs(move) < kNudge) move = kNudge;
    move = (log_odds(base + move) - log_odds(base)) / move;
  }
  for (std::vector<double>& column : explanation.contributions) {
    std::ranges::transform(column, stretch, column.begin(), std::multiplies());
  }
  explanation.base = log_odds(base);
}

void add_weighted(std::vector<double>& sum, const std::vector<double>& part, double weight) {
  for (std::size_t row = 0; row < sum.size(); ++row) sum[row] += weight * part[row];
}

class Blend : public Model {
 public:
  Blend(std::vector<BlendMember> members, double intercept) : members_(std::move(members)), intercept_(intercept) {}

  ScoreUnit unit() const override {
    return members_.front().model->unit() == ScoreUnit::target ? ScoreUnit::target : ScoreUnit::log_odds;
  }

  std::vector<double> raw_scores(const Inputs& inputs, const Context& context) const override {
    std::vector<double> sum(inputs.rows, intercept_);
    for (const auto& [name, model, weight] : members_) {
      add_weighted(sum, blend_scores(model->raw_scores(inputs, context), model->unit()), weight);
    }
    return sum;
  }

  Explanation explain(const Inputs& inputs, int output, const Context& context) const override {
    Explanation whole{.base = intercept_, .inputs = {.rows = inputs.rows}};
    for (const auto& [name, model, weight] : members_) {
      Explanation part = model->explain(inputs, output, context);
      if (model->unit() == ScoreUnit::probability) restate_as_log_odds(part);
      add_explanation(whole, part, weight);
    }
    return whole;
  }

  Json save() const override {
    Json saved = {{"kind", "blend"}, {"intercept", intercept_}, {"members", Json::array()}};
    for (const auto& [name, model, weight] : members_) {
      Json member = {{"name", name}, {"weight", weight}};
      member["model"] = model->save();
      saved["members"].push_back(std::move(member));
    }
    return saved;
  }

  Json describe() const override {
    if (members_.size() == 1) return members_.front().model->describe();
    Json weights = Json::object();
    for (const auto& [name, model, weight] : members_) weights[name] = weight;
    Json description = {{"blend_weights", weights}};
    for (const BlendMember& member : members_) {
      if (const Json part = member.model->describe(); part.contains("found_ratios"))
        description["found_ratios"] = part["found_ratios"];
    }
    return description;
  }

 private:
  std::vector<BlendMember> members_;
  double intercept_;
};

// A model of more than two classes, with a constant added to each one's log-odds.
class ShiftedOdds : public Model {
 public:
  ShiftedOdds(ModelPtr model, std::vector<double> shifts) : model_(std::move(model)), shifts_(std::move(shifts)) {}

  ScoreUnit unit() const override { return ScoreUnit::log_odds; }
  int outputs() const override { return model_->outputs(); }

  std::vector<double> raw_scores(const Inputs& inputs, const Context& context) const override {
    std::vector<double> scores = model_->raw_scores(inputs, context);
    if (model_->unit() == ScoreUnit::probability) std::ranges::transform(scores, scores.begin(), smoothed_log);
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i] += shifts_[i / inputs.rows];
    return scores;
  }

  Explanation explain(const Inputs& inputs, int output, const Context& context) const override {
    Explanation explanation = model_->explain(inputs, output, context);
    if (model_->unit() == ScoreUnit::probability) restate_as_log_odds(explanation, smoothed_log);
    explanation.base += shifts_[output];
    return explanation;
  }

  Json save() const override {
    Json saved = {{"kind", "shifted_odds"}, {"shifts", shifts_}};
    saved["model"] = model_->save();
    return saved;
  }
  Json describe() const override { return model_->describe(); }

 private:
  ModelPtr model_;
  std::vector<double> shifts_;
};

}  // namespace

void add_explanation(Explanation& whole, const Explanation& part, double weight) {
  std::unordered_map<std::string, std::size_t> places;
  for (const Input& input : whole.inputs.columns) places.emplace(input.name, places.size());
  whole.base += weight * part.base;
  for (std::size_t i = 0; i < part.contributions.size(); ++i) {
    const auto [place, fresh] = places.emplace(part.inputs.columns[i].name, places.size());
    if (fresh) {
      whole.inputs.columns.push_back(part.inputs.columns[i]);
      whole.contributions.emplace_back(whole.inputs.rows);
    }
    add_weighted(whole.contributions[place->second], part.contributions[i], weight);
  }
}

std::vector<double> blend_scores(std::vector<double> raw_scores, ScoreUnit unit) {
  if (unit == ScoreUnit::probability) std::ranges::transform(raw_scores, raw_scores.begin(), smoothed_log_odds);
  return raw_scores;
}

ModelPtr blend_of(std::vector<BlendMember> members, double intercept) {
  return std::make_shared<Blend>(std::move(members), intercept);
}

ModelPtr load_blend(const Json& saved, const Loader& load) {
  std::vector<BlendMember> members;
  for (const Json& member : saved.at("members")) {
    members.push_back({member.at("name"), load.model(member.at("model")), member.at("weight")});
    check_saved(members.back().model->outputs() == 1, "a member of the blend");
  }
  check_saved(!members.empty(), "the blend");
  return blend_of(std::move(members), saved.at("intercept"));
}

ModelPtr restore_base_rates(ModelPtr model, std::span<const double> trained_on, std::span<const double> real) {
  std::vector<double> shifts(real.size());
  for (std::size_t k = 0; k < shifts.size(); ++k) shifts[k] = real[k] > 0 ? std::log(real[k] / trained_on[k]) : 0;
  if (shifts.size() == 2) return blend_of({{"model", std::move(model), 1}}, shifts[1] - shifts[0]);
  return std::make_shared<ShiftedOdds>(std::move(model), std::move(shifts));
}

ModelPtr load_shifted_odds(const Json& saved, const Loader& load) {
  ModelPtr model = load.model(saved.at("model"));
  std::vector<double> shifts = saved.at("shifts");
  check_saved(std::ssize(shifts) == model->outputs(), "the classes' base rates");
  return std::make_shared<ShiftedOdds>(std::move(model), std::move(shifts));
}

}  // namespace ledgerwood
