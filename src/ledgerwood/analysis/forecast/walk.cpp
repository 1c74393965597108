// Walk-forward validation of a forecast, where an outcome trains only once its period has ended and it is public.
//
// Firms close their books on different days, so a model is fitted at a cut-off day and serves every row that ends from
// then until the next one. No row's model has seen a period that ended after the row's own.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "ledgerwood/analysis/forecast/parts.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/table/dates.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kLeastKnownOutcomes = 50;

Day months_after(Day day, int months) {
  const Date date = date_of(day);
  const Day last = month_end(date.year, date.month + months);
  if (day == month_end(date.year, date.month)) return last;
  return std::min(last, month_end(date.year, date.month + months - 1) + date.day);
}

// For each period but the first, the day on which most firms should end it, going by the period before.
std::map<std::int32_t, Day> cut_offs(const Panel& panel) {
  std::map<std::int32_t, std::map<Day, int>> ends;
  for (const auto [period, end] : std::views::zip(panel.period, panel.end)) ++ends[period][end];
  std::map<std::int32_t, Day> cuts;
  for (const auto& [before, now] : ends | std::views::pairwise) {
    const Day commonest = std::ranges::max_element(before.second, {}, [](const auto& entry) {
                            return std::pair(entry.second, entry.first);
                          })->first;
    cuts[now.first] = months_after(commonest, (now.first - before.first) * 12 / panel.periods_a_year);
  }
  return cuts;
}

class Walk {
 public:
  Walk(const ForecastResult& result, const Dataset& data, int months)
      : result_(result),
        options_(result.options),
        accounts_(result.study.accounts),
        panel_(accounts_.panel),
        labelled_(labelled_rows(data)),
        outcome_row_(panel_.rows_months_earlier(-months)),
        cuts_(cut_offs(panel_)),
        months_(months) {}

  Protocol plan() const {
    const bool hold_out = !std::isnan(options_.test_size);
    const bool asked = !options_.test_from.empty();
    if (hold_out && asked) throw InputError("Give --test-size or --test-from, not both.");
    const std::int32_t earliest = first_with_enough();
    const std::int32_t first = asked      ? panel_.parse_period(options_.test_from, "--test-from")
                               : hold_out ? first_of_share(earliest)
                                          : earliest;
    const std::int32_t last_judged = std::ranges::max(take(panel_.period, labelled_));
    if (first < earliest || first > last_judged) {
      throw InputError("{}: forecasts {} ahead can be tested from {} to {}, so --test-from {} cannot be used.",
                       accounts_.table.source, months_text(months_), panel_.period_text(earliest),
                       panel_.period_text(last_judged), options_.test_from);
    }
    const int every = options_.refit_every > 0 ? options_.refit_every : asked ? 1 : panel_.periods_a_year;
    std::vector<std::int32_t> refits;
    // Some firms end the first period before its cut-off.
    if (first > earliest) refits.push_back(std::prev(cuts_.lower_bound(first))->first);
    for (const std::int32_t period : std::views::keys(cuts_)) {
      if (period < first) continue;
      if (refits.empty() || refits.back() < first || (!hold_out && period >= refits.back() + every))
        refits.push_back(period);
    }
    Protocol protocol{hold_out ? "hold_out" : "walk_forward",
                      hold_out ? fmt::format("One hold-out of the latest periods, from {}.", panel_.period_text(first))
                               : fmt::format("Walk-forward from {}: refitted every {}.", panel_.period_text(first),
                                             every == 1 ? "period" : counted(every, "period")),
                      true};
    protocol.description += fmt::format(
        " A model trains on outcomes that had ended by the forecast's own period, and were public {} after that{}.",
        counted(months_until_public(panel_), "month"),
        accounts_.figures.has_filing_dates ? ", by their filing dates" : "");
    for (std::size_t i = 0; i < refits.size(); ++i) {
      const Day from = cuts_.at(refits[i]);
      const Day until = i + 1 < refits.size() ? cuts_.at(refits[i + 1]) : std::numeric_limits<Day>::max();
      Rows test = rows_where(panel_.end.size(), [&](Row row) {
        return result_.eligible[row] && panel_.period[row] >= first && panel_.end[row] >= from &&
               panel_.end[row] < until;
      });
      if (!test.empty()) protocol.trials.push_back({panel_.period_text(refits[i]), known_at(from), std::move(test)});
    }
    return protocol;
  }

 private:
  Rows known_at(Day cut) const {
    const std::vector<double>& public_day = accounts_.figures.public_day;
    const Day today = usual_public_day(panel_, cut);
    Rows known = labelled_;
    std::erase_if(known, [&](Row row) {
      const std::int32_t outcome = outcome_row_[row];
      return panel_.end[outcome] > cut || std::max(public_day[row], public_day[outcome]) > today;
    });
    return known;
  }

  std::int32_t first_with_enough() const {
    for (const auto& [period, cut] : cuts_) {
      if (known_at(cut).size() < kLeastKnownOutcomes) continue;
      if (std::ranges::max(take(panel_.end, labelled_)) >= cut) return period;
    }
    throw InputError(
        "{}: too little history to forecast '{}' {} ahead. Testing needs {} known outcomes and then a later period, "
        "and there are {} in all. Add firms or periods, or shorten --horizon.",
        accounts_.table.source, result_.subject.name, months_text(months_), kLeastKnownOutcomes,
        with_commas(labelled_.size()));
  }

  std::int32_t first_of_share(std::int32_t earliest) const {
    const auto surplus = [&](std::int32_t first) {
      const auto held = std::ranges::count_if(labelled_, [&](Row row) { return panel_.end[row] >= cuts_.at(first); });
      return held == 0
                 ? INFINITY
                 : std::abs(static_cast<double>(held) / static_cast<double>(labelled_.size()) - options_.test_size);
    };
    return std::ranges::min(std::ranges::subrange(cuts_.find(earliest), cuts_.end()) | std::views::keys, {}, surplus);
  }

  const ForecastResult& result_;
  const ForecastOptions& options_;
  const Accounts& accounts_;
  const Panel& panel_;
  Rows labelled_;
  std::vector<std::int32_t> outcome_row_;
  std::map<std::int32_t, Day> cuts_;
  int months_;
};

}  // namespace

Protocol plan_forecasts(const ForecastResult& result, const Dataset& data, int months, const Context& context) {
  if (result.options.fold.empty()) return Walk(result, data, months).plan();
  const Accounts& accounts = result.study.accounts;
  Protocol protocol = plan_validation(data, accounts.panel, accounts.table, {.fold = result.options.fold}, context);
  for (Trial& trial : protocol.trials) std::erase_if(trial.test, [&](Row row) { return !result.eligible[row]; });
  return protocol;
}

}  // namespace ledgerwood
