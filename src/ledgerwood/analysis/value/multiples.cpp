#include "ledgerwood/analysis/value/multiples.h"

#include <fmt/ranges.h>

#include <ranges>

#include "ledgerwood/accounting/bookkeeping.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/saved.h"
#include "ledgerwood/base/text.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

constexpr std::size_t kUsualMultiples = 3;
constexpr std::array<Multiple, kMostMultiples> kMultiples = {{
    {"market_to_book", "market to book", "be", false, "markettobook|marketbook|pricetobook|book|mb|m2b|mtb|pb"},
    {"ev_to_sales", "EV to sales", "sale", true, "evtosales|evsales|evs|sales|v2s"},
    {"ev_to_assets", "EV to assets", "at", true, "evtoassets|evassets|eva|assets|v2a"},
    {"ev_to_ebitda", "EV to EBITDA", "ebitda", true, "evtoebitda|evebitda|ebitda"},
    {"price_to_earnings", "price to earnings", "ni", false, "pricetoearnings|priceearnings|earnings|pe"},
}};

// The first line item that a multiple needs and the accounts lack, or nothing.
std::string_view lacking_item(const Multiple& multiple, const Figures& figures, bool net_cash) {
  const auto lacks = [&](std::string_view item) { return figures.find(item) == nullptr; };
  if (lacks(multiple.base)) return multiple.base == "be" ? "seq" : multiple.base;
  if (multiple.of_enterprise && lacks("debt")) return "debt";
  return multiple.of_enterprise && net_cash && lacks("che") ? "che" : "";
}

}  // namespace

const Multiple& find_multiple(std::string_view name) {
  std::string key = vendor_key(name);
  std::erase(key, '/');
  for (const Multiple& multiple : kMultiples) {
    if (listed(key, multiple.spellings)) return multiple;
  }
  throw InputError("--multiple: there is no multiple '{}'. The multiples are: {}.", name,
                   fmt::join(kMultiples | std::views::transform(&Multiple::name), ", "));
}

std::vector<const Multiple*> choose_multiples(std::span<const std::string> names, const Accounts& accounts,
                                              bool net_cash, const Context& context) {
  std::vector<const Multiple*> chosen;
  std::vector<std::string> complaints;
  for (const Multiple& multiple : std::span(kMultiples).first(names.empty() ? kUsualMultiples : kMostMultiples)) {
    if (!names.empty() && !std::ranges::contains(names, &multiple, [](auto& name) { return &find_multiple(name); }))
      continue;
    const std::string_view item = lacking_item(multiple, accounts.figures, net_cash);
    if (item.empty()) {
      chosen.push_back(&multiple);
    } else {
      complaints.push_back(fmt::format("{0} needs the line item '{1}' ({2}). Name its column with --item {1}=COLUMN.",
                                       multiple.title, item, lower_case(find_item(item)->meaning)));
    }
  }
  if (chosen.empty() || (!names.empty() && !complaints.empty()))
    throw InputError("{}: {}", accounts.table.source, complaints.front());
  for (const std::string& complaint : complaints) context.notice("One multiple is not used: " + complaint);
  return chosen;
}

Basis Basis::of(const Multiple& multiple, const Figures& figures, bool net_cash) {
  check_saved(figures.find(multiple.base) != nullptr, "its line items");
  Basis basis{&multiple, figures.find(multiple.base)->column.numbers};
  basis.claims.resize(basis.base.size());
  const auto add = [&](std::string_view item, double sign) {
    const Figure* figure = figures.find(item);
    for (Row row = 0; figure != nullptr && row < basis.base.size(); ++row)
      basis.claims[row] += sign * figure->column.numbers[row];
  };
  if (multiple.of_enterprise) {
    add("debt", 1);
    add("pstk", 1);
    if (net_cash) add("che", -1);
  }
  for (Row row = 0; row < basis.base.size(); ++row) {
    if (!(basis.base[row] > 0) || std::isnan(basis.claims[row])) basis.base[row] = kMissing;
  }
  return basis;
}

PricedRows PricedRows::take(std::span<const Row> rows) const {
  PricedRows part{data.take(rows)};
  for (const auto& [multiple, base, claims] : bases)
    part.bases.push_back({multiple, ledgerwood::take(base, rows), ledgerwood::take(claims, rows)});
  return part;
}

std::vector<double> PricedRows::log_multiples(std::size_t multiple) const {
  std::vector<double> logs(size());
  for (Row row = 0; row < size(); ++row) logs[row] = bases[multiple].log_multiple(row, data.target[row]);
  return logs;
}

// An error in an enterprise value falls wholly on the equity, so each value is weighed by the inverse square of that
// gearing. One that leaves nothing for the shareholders thus has no weight.
Combined PricedRows::combine(const LogMultiples& logs, Row row) const {
  Combined combined;
  double total = 0;
  double sum = 0;
  for (std::size_t m = 0; m < bases.size(); ++m) {
    const double equity = bases[m].equity(row, logs[m][row]);
    if (!std::isfinite(equity)) continue;
    combined.fair = 0;
    if (equity == 0) continue;
    const double weight = std::pow(equity / (equity + std::max(bases[m].claims[row], 0.0)), 2);
    total += combined.weights[m] = weight;
    sum += weight * std::log(equity);
  }
  if (total == 0) return combined;
  for (double& weight : combined.weights) weight /= total;
  combined.fair = std::exp(sum / total);
  return combined;
}

std::vector<double> PricedRows::fair_values(const LogMultiples& logs) const {
  std::vector<double> fair(size());
  for (Row row = 0; row < size(); ++row) fair[row] = combine(logs, row).fair;
  return fair;
}

}  // namespace ledgerwood
