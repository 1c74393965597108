// How well scores separate events from the rest, with intervals from a bootstrap over firms.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ledgerwood/evaluate/bootstrap.h"

namespace ledgerwood {

enum class Metric : std::uint8_t {
  auc,
  average_precision,
  ks,
  base_rate,
  // The rest need probabilities.
  mean_probability,
  brier,
  log_loss,
  accuracy,
  precision,
  recall,
  f1,
  type_1_error,  // the share of events missed, as in Altman (1968)
  type_2_error,  // the share of the others flagged
  cost,          // for each row, in false alarms
};

inline constexpr std::array<std::string_view, 14> kMetricNames = {
    "auc",      "average_precision", "ks",     "base_rate", "mean_probability", "brier",        "log_loss",
    "accuracy", "precision",         "recall", "f1",        "type_1_error",     "type_2_error", "cost"};

// A row is flagged when its probability is above the threshold at which a flag and no flag cost the same.
struct Decision {
  double threshold() const { return 1 / (1 + cost_ratio); }
  bool flags(double probability) const { return probability > threshold(); }

  double cost_ratio = 20;  // a miss, in false alarms
};

// Held-out rows. Scores are never NaN.
struct Scored {
  Scored take(std::span<const Row> rows) const;

  std::vector<double> scores;
  std::vector<double> outcomes;  // 0 or 1
  std::vector<Row> units;        // each row's firm, counted from 0, which the bootstrap draws whole
  std::size_t unit_count = 0;
  bool probabilities = true;
};

struct Confusion {
  double rows() const { return caught + missed + false_alarms + cleared; }
  double cost(double cost_ratio) const { return (cost_ratio * missed + false_alarms) / rows(); }

  double caught = 0;
  double missed = 0;
  double false_alarms = 0;
  double cleared = 0;
};

Confusion confusion(const Scored& scored, Decision decision);

// The confusion when every row scoring at least `score` is flagged, for each distinct score from the top.
struct OperatingPoint {
  double score;
  Confusion counts;
};
std::vector<OperatingPoint> operating_points(const Scored& scored);

// Ties count half. NaN unless both outcomes occur.
double roc_auc(std::span<const double> scores, std::span<const double> outcomes);

class Assessment {
 public:
  Assessment() = default;
  Assessment(const Scored& scored, Decision decision, const Context& context, int draws = 500);

  Estimate operator[](Metric metric) const { return draws_[std::to_underlying(metric)]; }
  // This less a rival's on the same rows. Both must come from the same context, so that their draws are paired.
  Estimate gain_over(const Assessment& rival, Metric metric) const {
    return draws_.less(rival.draws_, std::to_underlying(metric));
  }

 private:
  Bootstrap draws_;
};

// Events among the highest scores of one period (Bao, Ke, Li, Yu and Zhang, 2020). Ties share their places.
struct TopShare {
  std::size_t reviewed = 0;
  double hits = 0;
  double ndcg = kMissing;
  double precision = kMissing;
  double recall = kMissing;
  double auc = kMissing;  // of the whole period
};
TopShare top_share(const Scored& scored, double share);

}  // namespace ledgerwood
