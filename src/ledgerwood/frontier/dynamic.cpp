#include "ledgerwood/frontier/dynamic.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "ledgerwood/frontier/envelopment.h"

namespace ledgerwood {
namespace {

// Each term has a row for each variable, then its sum of weights, then the continuity of each link with the next term.
class History {
 public:
  History(std::span<const UnitSet> terms, std::span<const LinkKind> links, const DeaMethod& method)
      : terms_(terms),
        shape_(terms.front()),
        links_(links),
        method_(method),
        first_link_(shape_.inputs + shape_.outputs - links.size()),
        term_rows_(shape_.width() + (method.returns == ReturnsToScale::crs ? 0 : 1)),
        members_(rows_where(shape_.size(), [&](Row unit) { return fault_of(unit).empty(); })) {
    for (std::size_t v = 0; v < shape_.width(); ++v) {
      const LinkKind kind = kind_of(v);
      wasted_ += shape_.is_input(v) || (is_link(v) && kind == LinkKind::bad) ? 1 : 0;
      lost_ += shape_.is_bad(v) || kind == LinkKind::good ? 1 : 0;
      free_ += kind == LinkKind::free ? 1 : 0;
    }
    for (std::size_t t = 0; t < terms.size(); ++t) add_block(t);
  }

  DynamicScore score(Row unit, LinearProgram& program, Simplex& simplex) const {
    if (const std::string_view fault = fault_of(unit); !fault.empty())
      return {.terms = std::vector(terms_.size(), UnitScore{.reason = fault})};
    build(unit, program);
    const LinearSolution& solution = simplex.solve(program);
    if (solution.status != SolveStatus::optimal)
      return {.terms = std::vector(terms_.size(), no_score(solution.status))};
    DynamicScore result{snapped(solution.objective), std::vector<UnitScore>(terms_.size())};
    for (const auto [column, weight] : solution.shared)
      result.terms[column / members_.size()].peers.push_back({members_[column % members_.size()], snapped(weight)});
    Shares adjusted_total;
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      const Shares adjusted = read_term(terms_[t], unit, result.terms[t]);
      if (free_ == 0) continue;
      result.adjusted.push_back(score_of(adjusted));
      adjusted_total.wasted += adjusted.wasted / static_cast<double>(terms_.size());
      adjusted_total.lost += adjusted.lost / static_cast<double>(terms_.size());
    }
    if (free_ > 0) result.adjusted_overall = score_of(adjusted_total);
    return result;
  }

 private:
  struct Shares {
    double wasted = 0;
    double lost = 0;
  };

  bool is_link(std::size_t v) const { return v >= first_link_ && shape_.is_output(v); }
  LinkKind kind_of(std::size_t v) const {
    return is_link(v) ? links_[v - first_link_] : shape_.is_output(v) ? LinkKind::good : LinkKind::bad;
  }
  bool is_wasted(std::size_t v) const { return kind_of(v) == LinkKind::bad && !shape_.is_bad(v); }
  std::size_t first_row(std::size_t t) const { return t * (term_rows_ + links_.size()); }
  double score_of(Shares shares) const {
    return snapped((method_.orientation == Orientation::output ? 1 : 1 - shares.wasted) /
                   (method_.orientation == Orientation::input ? 1 : 1 + shares.lost));
  }

  std::string_view fault_of(Row unit) const {
    for (const UnitSet& term : terms_) {
      UnitSet plain{term.inputs, term.outputs - links_.size(), term.bads};
      for (std::size_t v = 0; v < term.width(); ++v) {
        const double value = term[unit][v];
        if (!is_link(v)) {
          plain.values.push_back(value);
        } else if (!(value > 0 || (value == 0 && kind_of(v) != LinkKind::good))) {
          return "a carry-over is missing or not positive in some period";
        }
      }
      if (const std::string_view fault = fault_in(plain, 0, method_); !fault.empty()) return fault;
    }
    return {};
  }

  void add_block(std::size_t t) {
    const std::size_t before = t > 0 ? links_.size() : 0;
    const std::size_t after = t + 1 < terms_.size() ? links_.size() : 0;
    ColumnBlock& block = blocks_.emplace_back(first_row(t) - before, before + term_rows_ + after, members_.size());
    for (std::size_t column = 0; column < members_.size(); ++column) {
      const std::span<const double> unit = terms_[t][members_[column]];
      for (std::size_t k = 0; k < before; ++k) block.at(k, column) = -terms_[t - 1][members_[column]][first_link_ + k];
      for (std::size_t v = 0; v < term_rows_; ++v) block.at(before + v, column) = v < unit.size() ? unit[v] : 1;
      for (std::size_t k = 0; k < after; ++k) block.at(before + term_rows_ + k, column) = unit[first_link_ + k];
    }
    typical_.push_back(typical_sizes(terms_[t], members_));
  }

  void build(Row unit, LinearProgram& program) const {
    program.reset(blocks_, first_row(terms_.size()) - links_.size());
    program.numerator = program.ceiling = 1;
    const double weight = 1.0 / static_cast<double>(terms_.size());
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      const std::span<const double> own = terms_[t][unit];
      for (std::size_t v = 0; v < own.size(); ++v) {
        const std::size_t row = first_row(t) + v;
        program.row_scales[row] = 1 / row_size(own, v, typical_[t]);
        program.right[row] = own[v] * program.row_scales[row];
        if (is_link(v) && t + 1 < terms_.size())
          program.row_scales[first_row(t) + term_rows_ + v - first_link_] = program.row_scales[row];
        const LinkKind kind = kind_of(v);
        if (kind == LinkKind::fixed) continue;
        if (kind == LinkKind::free) {
          // Of the optimal plans, the one that moves the link least.
          for (const double sign : {1, -1}) program.add_slack(row, sign, {.tie_cost = 1});
          continue;
        }
        LinearProgram::Costs costs;
        if (own[v] != 0 && is_wasted(v) && method_.orientation != Orientation::output) costs.cost = -weight / wasted_;
        if (own[v] != 0 && !is_wasted(v) && method_.orientation != Orientation::input) costs.divisor = weight / lost_;
        program.add_slack(row, kind == LinkKind::good ? -1 : 1, costs);
      }
      bound_weights(program, first_row(t) + own.size(), method_.returns);
    }
  }

  // Fills in a term from its peers, and returns its shares with the free links counted.
  Shares read_term(const UnitSet& term, Row unit, UnitScore& result) const {
    result.status = SolveStatus::optimal;
    tidy_peers(result.peers);
    Shares sums;
    Shares of_free;
    for (std::size_t v = 0; v < term.width(); ++v) {
      const double own = term[unit][v];
      double target = 0;
      for (const FrontierPeer& peer : result.peers) target += peer.weight * term[peer.unit][v];
      if (std::abs(target - own) <= 1e-8 * std::abs(own)) target = own;
      result.targets.push_back(target);
      result.slacks.push_back(std::abs(target - own));
      const double share = own > 0 ? result.slacks.back() / own : 0;
      if (kind_of(v) == LinkKind::free) {
        (target < own ? of_free.wasted : of_free.lost) += share;
      } else {
        (is_wasted(v) ? sums.wasted : sums.lost) += share;
      }
    }
    result.score = score_of({sums.wasted / wasted_, sums.lost / lost_});
    return {(sums.wasted + of_free.wasted) / (wasted_ + free_), (sums.lost + of_free.lost) / (lost_ + free_)};
  }

  std::span<const UnitSet> terms_;
  const UnitSet& shape_;
  std::span<const LinkKind> links_;
  DeaMethod method_;
  std::size_t first_link_;
  std::size_t term_rows_;
  Rows members_;
  // How many variables the numerator averages, how many the denominator, and how many links are free.
  double wasted_ = 0;
  double lost_ = 0;
  double free_ = 0;
  std::vector<ColumnBlock> blocks_;
  std::vector<std::vector<double>> typical_;
};

}  // namespace

std::vector<DynamicScore> dynamic_scores(std::span<const UnitSet> terms, std::span<const LinkKind> links,
                                         const DeaMethod& method, const Context& context) {
  const History history(terms, links, method);
  std::vector<DynamicScore> scores(terms.front().size());
  std::atomic<std::size_t> done = 0;
  context.parallel_chunks(scores.size(), 8, [&](std::size_t begin, std::size_t end) {
    context.check_cancelled();
    LinearProgram program;
    Simplex simplex;
    for (std::size_t unit = begin; unit < end; ++unit) scores[unit] = history.score(unit, program, simplex);
    context.progress("Scoring histories", done += end - begin, scores.size());
  });
  return scores;
}

}  // namespace ledgerwood
