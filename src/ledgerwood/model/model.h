// A Learner is fitted to rows and returns a Model, which never changes afterwards.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ledgerwood/base/context.h"
#include "ledgerwood/base/options.h"
#include "ledgerwood/model/dataset.h"

namespace ledgerwood {

// The unit of a raw score.
enum class ScoreUnit : std::uint8_t { target, probability, log_odds };

// For every row, `base` plus the contributions is the raw score.
struct Explanation {
  double base = 0;
  Inputs inputs;  // what the contributions belong to, which may include inputs that the model derived
  std::vector<std::vector<double>> contributions;
};

struct PredictionBand {
  std::vector<double> lower;
  std::vector<double> upper;
};

class Model {
 public:
  virtual ~Model() = default;

  virtual ScoreUnit unit() const = 0;
  // One for numbers and for two classes, where the score is class 1's; else one a class.
  virtual int outputs() const { return 1; }
  // Each output in turn, with one value a row.
  virtual std::vector<double> raw_scores(const Inputs& inputs, const Context& context) const = 0;
  virtual Explanation explain(const Inputs& inputs, int output, const Context& context) const = 0;
  // Intervals that should hold that share of the outcomes. Empty if the model has none.
  virtual PredictionBand band(const Inputs& /*inputs*/, double /*coverage*/, const Context& /*context*/) const {
    return {};
  }
  // An object whose "kind" names the class that loads it.
  virtual Json save() const = 0;
  // What a reader of the report would want to know of the fit, such as coefficients. Null if nothing.
  virtual Json describe() const { return nullptr; }

  // Numbers or probabilities, laid out like the raw scores.
  std::vector<double> predict(const Inputs& inputs, const Context& context) const;
};

using ModelPtr = std::shared_ptr<const Model>;

std::vector<double> predictions_from(std::vector<double> raw_scores, ScoreUnit unit, int outputs);
// The "unit" of a saved model.
ScoreUnit load_unit(const Json& saved);

struct HeldOutFit {
  ModelPtr model;
  std::vector<double> scores;  // each training row's raw score from inner fits that left it out; may be empty
};

class Learner {
 public:
  virtual ~Learner() = default;

  // The settings that `--set` reaches.
  virtual void declare(OptionSet& /*options*/) {}
  // Safe to call from several threads at once.
  virtual ModelPtr fit(const Dataset& data, const Context& context) const = 0;
  // What fit() gives, with the held-out scores of a learner that makes them anyway.
  virtual HeldOutFit fit_and_hold_out(const Dataset& data, const Context& context) const {
    return {fit(data, context)};
  }
  // What fit() would give with each of these values of n_estimators, none above its own, from one fit.
  // Empty if it cannot.
  virtual std::vector<ModelPtr> fit_stages(const Dataset& /*data*/, std::span<const int> /*counts*/,
                                           const Context& /*context*/) const {
    return {};
  }
  // The share of rows that it wants cut from training to decide when to stop.
  virtual double stopping_share() const { return 0; }
  // Whether its probabilities are already calibrated on rows that it held out.
  virtual bool calibrates() const { return false; }
};

using LearnerPtr = std::shared_ptr<Learner>;

// A fitted step of preparation.
class Transform {
 public:
  virtual ~Transform() = default;

  // An input keeps its name only if it still stands for the same thing, since explanations are matched by name.
  virtual Inputs apply(const Inputs& inputs, const Context& context) const = 0;
  // For the very rows that it was fitted to, which must not see their own targets in the result.
  virtual Inputs apply_to_training(const Dataset& data, const Context& context) const {
    return apply(data.inputs, context);
  }
  virtual Json save() const = 0;
  virtual Json describe() const { return nullptr; }
};

using TransformPtr = std::shared_ptr<const Transform>;

// Fits a transform to training rows.
using Preparation = std::function<TransformPtr(const Dataset&, const Context&)>;

// How a saved model reaches the parts nested in it, whose classes may live in higher layers.
struct Loader {
  std::function<ModelPtr(const Json&)> model;
  std::function<TransformPtr(const Json&)> transform;
};

}  // namespace ledgerwood
