#include "ledgerwood/evaluate/metrics.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ledgerwood/math/statistics.h"

namespace ledgerwood {
namespace {

// Rows in falling order of score, with what each adds to the metrics, so that a bootstrap draw is a single pass.
class Ranking {
 public:
  Ranking(std::span<const double> scores, std::span<const double> outcomes, std::span<const Row> units,
          bool probabilities)
      : probabilities_(probabilities) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const double likelihood = outcomes[i] == 1 ? scores[i] : 1 - scores[i];
      entries_.push_back({scores[i], probabilities ? -std::log(std::max(likelihood, 1e-15)) : 0,
                          units.empty() ? 0 : units[i], outcomes[i] == 1});
    }
    std::ranges::stable_sort(entries_, std::greater(), &Entry::score);
  }
  explicit Ranking(const Scored& scored)
      : Ranking(scored.scores, scored.outcomes, scored.units, scored.probabilities) {}

  // Calls visit(score, events, others) for each distinct score. With no counts, every row counts once.
  template <class Visit>
  void for_each_tie(std::span<const int> counts, Visit visit) const {
    double events = 0;
    double others = 0;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const Entry& entry = entries_[i];
      (entry.event ? events : others) += counts.empty() ? 1 : counts[entry.unit];
      if (i + 1 < entries_.size() && entries_[i + 1].score == entry.score) continue;
      visit(entry.score, std::exchange(events, 0), std::exchange(others, 0));
    }
  }

  std::vector<double> measure(std::span<const int> counts, Decision decision) const {
    double events = 0;
    double rows = 0;
    double predicted = 0;
    double squared = 0;
    double log_loss = 0;
    for (const Entry& entry : entries_) {
      const double count = counts.empty() ? 1 : counts[entry.unit];
      const double error = entry.score - (entry.event ? 1 : 0);
      rows += count;
      events += entry.event ? count : 0;
      predicted += count * entry.score;
      squared += count * error * error;
      log_loss += count * entry.log_loss;
    }
    const double others = rows - events;
    const double threshold = decision.threshold();
    double caught = 0;
    double alarms = 0;
    double pairs = 0;
    double precisions = 0;
    double widest = 0;
    Confusion at{.missed = events, .cleared = others};
    for_each_tie(counts, [&](double score, double tied_events, double tied_others) {
      pairs += tied_others * (caught + tied_events / 2);
      caught += tied_events;
      alarms += tied_others;
      if (tied_events > 0) precisions += tied_events * caught / (caught + alarms);
      widest = std::max(widest, std::abs(caught * others - alarms * events));
      if (score > threshold) at = {caught, events - caught, alarms, others - alarms};
    });
    std::vector<double> values{pairs / (events * others),
                               precisions / events,
                               widest / (events * others),
                               events / rows,
                               predicted / rows,
                               squared / rows,
                               log_loss / rows,
                               (at.caught + at.cleared) / rows,
                               at.caught / (at.caught + at.false_alarms),
                               at.caught / events,
                               2 * at.caught / (events + at.caught + at.false_alarms),
                               at.missed / events,
                               at.false_alarms / others,
                               at.cost(decision.cost_ratio)};
    if (!probabilities_)
      std::fill(values.begin() + std::to_underlying(Metric::mean_probability), values.end(), kMissing);
    return values;
  }

 private:
  struct Entry {
    double score;
    double log_loss;
    Row unit;
    bool event;
  };

  std::vector<Entry> entries_;
  bool probabilities_;
};

}  // namespace

Scored Scored::take(std::span<const Row> rows) const {
  return {ledgerwood::take(scores, rows), ledgerwood::take(outcomes, rows), ledgerwood::take(units, rows), unit_count,
          probabilities};
}

Confusion confusion(const Scored& scored, Decision decision) {
  Confusion counts;
  for (const auto [score, outcome] : std::views::zip(scored.scores, scored.outcomes)) {
    if (decision.flags(score)) {
      ++(outcome == 1 ? counts.caught : counts.false_alarms);
    } else {
      ++(outcome == 1 ? counts.missed : counts.cleared);
    }
  }
  return counts;
}

std::vector<OperatingPoint> operating_points(const Scored& scored) {
  const auto all_events = static_cast<double>(std::ranges::count(scored.outcomes, 1.0));
  Confusion at{.missed = all_events, .cleared = static_cast<double>(scored.outcomes.size()) - all_events};
  std::vector<OperatingPoint> points;
  Ranking(scored).for_each_tie({}, [&](double score, double events, double others) {
    at = {at.caught + events, at.missed - events, at.false_alarms + others, at.cleared - others};
    points.push_back({score, at});
  });
  return points;
}

double roc_auc(std::span<const double> scores, std::span<const double> outcomes) {
  return Ranking(scores, outcomes, {}, false).measure({}, {})[std::to_underlying(Metric::auc)];
}

Assessment::Assessment(const Scored& scored, Decision decision, const Context& context, int draws) {
  const Ranking ranking(scored);
  draws_ = Bootstrap(scored.unit_count, draws, context,
                     [&](std::span<const int> counts) { return ranking.measure(counts, decision); });
}

TopShare top_share(const Scored& scored, double share) {
  TopShare top{.reviewed = std::max<std::size_t>(1, std::lround(share * static_cast<double>(scored.scores.size())))};
  const auto discount = [](std::size_t place) { return 1 / std::log2(static_cast<double>(place) + 2); };
  std::size_t place = 0;
  double gain = 0;
  double all_events = 0;
  Ranking(scored).for_each_tie({}, [&](double /*score*/, double events, double others) {
    all_events += events;
    for (const std::size_t end = std::min<std::size_t>(top.reviewed, place + std::lround(events + others)); place < end;
         ++place) {
      top.hits += events / (events + others);
      gain += events / (events + others) * discount(place);
    }
  });
  double ideal = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(top.reviewed, all_events); ++i) ideal += discount(i);
  top.ndcg = gain / ideal;
  top.precision = top.hits / static_cast<double>(top.reviewed);
  top.recall = top.hits / all_events;
  top.auc = roc_auc(scored.scores, scored.outcomes);
  return top;
}

}  // namespace ledgerwood
