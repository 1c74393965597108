#include "ledgerwood/learn/boosting.h"

#include "ledgerwood/base/error.h"
#include "ledgerwood/learn/boosted_leaves.h"
#include "ledgerwood/learn/stages.h"
#include "ledgerwood/model/folds.h"
#include "ledgerwood/tree/exact_grower.h"
#include "ledgerwood/tree/quantile_grower.h"
#include "ledgerwood/tree/symmetric_grower.h"

namespace ledgerwood {
namespace {

using TreeMethod = BoostingOptions::TreeMethod;

LargeVector<double> repeat_each(const std::vector<double>& values, std::size_t times) {
  LargeVector<double> repeated;
  for (const double value : values) repeated.insert(repeated.end(), times, value);
  return repeated;
}

// Follows the loss on the stopping rows, and remembers the best round.
class StoppingRule {
 public:
  StoppingRule(const Dataset& rows, const Loss& loss, const std::vector<double>& base, int patience)
      : rows_(rows),
        loss_(loss),
        features_(features_of(rows.inputs)),
        scores_(repeat_each(base, rows.rows())),
        best_loss_(loss.on(rows, scores_)),
        patience_(patience) {}

  bool should_stop_after(std::span<const Tree> round) {
    for (const Tree& tree : round) add_by_walking(tree, features_, 0, rows_.rows(), rows_.rows(), scores_.data());
    ++rounds_;
    if (const double loss = loss_.on(rows_, scores_); loss < best_loss_) {
      best_loss_ = loss;
      best_rounds_ = rounds_;
    }
    return rounds_ - best_rounds_ >= patience_;
  }

  int best_rounds() const { return best_rounds_; }

 private:
  const Dataset& rows_;
  const Loss& loss_;
  std::vector<Feature> features_;
  LargeVector<double> scores_;
  double best_loss_;
  int patience_;
  int rounds_ = 0;
  int best_rounds_ = 0;
};

std::size_t inputs_per_tree(double share, std::size_t usable) {
  const auto count = static_cast<double>(usable);
  return std::min<std::size_t>(usable,
                               std::isnan(share) ? std::max(8.0, 0.3 * count) : std::max(1.0, share * count + 0.5));
}

std::unique_ptr<BoostedGrower> grower_for(const BoostingOptions& options, const GrowthOptions& growth,
                                          Features features, const BinnedColumns& columns, std::size_t rows,
                                          const Context& context) {
  const TreeMethod method = options.tree_method;
  if (method == TreeMethod::hist) return std::make_unique<Grower>(columns, rows, growth, context);
  if (method == TreeMethod::symmetric) return symmetric_grower(columns, rows, growth, context);
  if (method == TreeMethod::approx) return quantile_grower(features, rows, columns, options.max_bins, growth, context);
  if (growth.random_cuts)
    throw InputError("--set random_cuts draws among bins, so it needs tree_method hist or approx.");
  return exact_grower(features, rows, growth, method == TreeMethod::exact ? 0 : options.max_bins - 1, context);
}

// Whether each leaf is a shrunken mean of the residuals of all the training rows in it; see tree/peer_weights.h.
bool leaves_average(const BoostingOptions& options, const Dataset& data) {
  return data.classes == 0 && (options.loss == LossKind::automatic || options.loss == LossKind::squared) &&
         options.subsample == 1 && options.growth.rules.l1 == 0 && options.n_iter_no_change == 0 &&
         data.weights.empty() && !data.inputs.constrained();
}

ModelPtr boosted_model(Ensemble ensemble, const BoostingOptions& options, const Dataset& data) {
  Json description = {{"rounds", ensemble.trees.size() / ensemble.outputs()}};
  if (leaves_average(options, data))
    description["averaging"] = {{"learning_rate", options.learning_rate}, {"reg_lambda", options.growth.rules.l2}};
  return std::make_shared<TreeModel>(std::move(ensemble), data.classes > 0 ? ScoreUnit::log_odds : ScoreUnit::target,
                                     std::move(description));
}

}  // namespace

BoostingOptions BoostingOptions::symmetric_trees() {
  return {.n_estimators = 500,
          .growth = {.rules = {.l2 = 3, .min_leaf_weight = 0}, .max_depth = 6},
          .tree_method = TreeMethod::symmetric};
}

void BoostingOptions::declare(OptionSet& options) {
  options.choice("loss", loss, {"auto", "logistic", "softmax", "squared", "absolute", "huber", "quantile"},
                 "What the trees minimise. Auto is logistic, softmax or squared, by the target.");
  options.number("alpha", alpha, 0.001, 0.999,
                 "The quantile for the quantile loss; for Huber's, the share of residuals that are squared.");
  options.integer("n_estimators", n_estimators, 1, 100'000, "Rounds of boosting.");
  options.number("learning_rate", learning_rate, 1e-6, 1, "The share of each tree that is added.");
  options.flag("adaptive_step", adaptive_step,
               "Scale each tree by the multiple that fits all training rows best, and then by learning_rate.");
  const bool symmetric = tree_method == TreeMethod::symmetric;
  options.integer("max_depth", growth.max_depth, symmetric ? 1 : 0, symmetric ? 10 : kMaxDepth,
                  symmetric ? "Levels in a tree." : "Splits from root to leaf, or 0 for no limit.");
  options.number("min_child_weight", growth.rules.min_leaf_weight, 0, 1e12,
                 "The least sum of hessians in a leaf. For a numeric target that is its rows' weight.");
  options.number("reg_lambda", growth.rules.l2, 0, 1e12, "The L2 penalty on leaf values.");
  options.number("subsample", subsample, 0.01, 1, "The chance that a row is drawn for a tree.");
  options.number("colsample_bytree", colsample_bytree, 0.001, 1,
                 "The share of inputs drawn for a tree. If not given, 30% and at least 8.");
  options.integer("max_bins", max_bins, 3, kBins, "Bins for each input, counting one for missing values.");
  options.integer("n_iter_no_change", n_iter_no_change, 0, 100'000,
                  "Stop after this many rounds with no gain on the stopping rows, or 0 never to stop early.");
  options.number("validation_fraction", validation_fraction, 0.01, 0.5, "The share of training rows cut for stopping.");
  if (symmetric) return;
  options.choice("tree_method", tree_method, {"hist", "exact", "approx", "approx_local"},
                 "The cuts tried: fixed bins, every value, or quantiles of the hessians for each tree or each node.");
  options.choice("growth", growth.order, {"depthwise", "leafwise"},
                 "Which leaf splits next under max_leaf_nodes: the shallowest, or the one that gains most.");
  options.integer("max_leaf_nodes", growth.max_leaves, 0, 1 << 14, "Leaves in a tree, or 0 for no limit.");
  options.number("min_split_gain", growth.rules.min_gain, 0, 1e30, "The least gain for which a node splits.");
  options.number("reg_alpha", growth.rules.l1, 0, 1e30, "The L1 penalty on leaf values.");
  options.number("colsample_bynode", growth.node_column_share, 0.001, 1, "The share of those drawn for a node.");
  options.flag("random_cuts", growth.random_cuts, "Try one randomly drawn cut of each input in each node.");
}

Ensemble Boosting::grow(const Dataset& all, const Context& context) const {
  const Dataset data = with_stopping_rows(all, stopping_share(), context.random());
  const std::size_t rows = data.rows();
  Loss loss(options_.loss, options_.alpha, data);
  if (options_.adaptive_step && loss.refits_leaves())
    throw InputError("--set adaptive_step needs a loss with curvature: squared, logistic or softmax.");
  GrowthOptions growth = options_.growth;
  growth.monotone = directions_of(data);
  const std::vector<Feature> features = features_of(data.inputs);
  const std::shared_ptr<const BinnedColumns> bins = bins_of(data, options_.max_bins, context);
  const BinnedColumns& columns = *bins;
  std::vector<int> usable;
  for (int input = 0; input < std::ssize(columns); ++input) {
    if (columns[input].can_split) usable.push_back(input);
  }
  const std::size_t drawn = inputs_per_tree(options_.colsample_bytree, usable.size());
  const std::unique_ptr<BoostedGrower> grower = grower_for(options_, growth, features, columns, rows, context);
  if (drawn == usable.size()) grower->use_inputs(usable);

  Ensemble ensemble{.inputs = static_cast<int>(columns.size()), .base = loss.starting_scores()};
  LargeVector<double> scores = repeat_each(ensemble.base, rows);
  LargeVector<Gradient> gradients(scores.size());
  std::optional<StoppingRule> stopping;
  if (options_.n_iter_no_change > 0 && data.stopping->rows() > 0) {
    stopping.emplace(*data.stopping, loss, ensemble.base, options_.n_iter_no_change);
  }
  for (int round = 0; round < options_.n_estimators; ++round) {
    context.check_cancelled();
    Random random = context.random().stream(round);
    if (drawn < usable.size()) {
      random.shuffle(usable);
      std::ranges::sort(std::span(usable).first(drawn));
      grower->use_inputs(std::span(usable).first(drawn));
    }
    loss.differentiate(scores, gradients, context);
    for (int output = 0; output < loss.outputs(); ++output) {
      const auto own_gradients = std::span(gradients).subspan(output * rows, rows);
      GrownTree grown = grower->grow(own_gradients, options_.subsample, random.stream(output));
      settle_leaves(grown,
                    {data, loss, growth, own_gradients, std::span(scores).subspan(output * rows, rows),
                     options_.learning_rate, options_.adaptive_step},
                    context);
      grown.tree.output = output;
      ensemble.trees.push_back(std::move(grown.tree));
    }
    if (stopping && stopping->should_stop_after(std::span(ensemble.trees).last(loss.outputs()))) break;
  }
  if (stopping) ensemble.trees.resize(stopping->best_rounds() * loss.outputs());
  return ensemble;
}

ModelPtr Boosting::fit(const Dataset& data, const Context& context) const {
  return boosted_model(grow(data, context), options_, data);
}

std::vector<ModelPtr> Boosting::fit_stages(const Dataset& data, std::span<const int> counts,
                                           const Context& context) const {
  if (options_.n_iter_no_change > 0) return {};  // a shorter fit may have stopped at another round
  const Ensemble whole = grow(data, context);
  std::vector<ModelPtr> models;
  for (const int count : counts)
    models.push_back(boosted_model(first_trees(whole, count * whole.outputs()), options_, data));
  return models;
}

}  // namespace ledgerwood
