// Valuation multiples, and the one fair value of equity that several of them give.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "ledgerwood/analysis/accounts.h"
#include "ledgerwood/model/dataset.h"

namespace ledgerwood {

struct Multiple {
  std::string_view name;
  std::string_view title;
  std::string_view base;  // the line item under the line
  bool of_enterprise;     // else equity alone is over it
  std::string_view spellings;
};

inline constexpr std::size_t kMostMultiples = 5;

// Throws an InputError for an unknown name.
const Multiple& find_multiple(std::string_view name);
// Those named, or else the usual three as far as the accounts allow. Throws an InputError if an item is lacking.
std::vector<const Multiple*> choose_multiples(std::span<const std::string> names, const Accounts& accounts,
                                              bool net_cash, const Context& context);

// What turns one multiple into equity, in each row.
struct Basis {
  static Basis of(const Multiple& multiple, const Figures& figures, bool net_cash);

  bool applies(Row row) const { return !std::isnan(base[row]); }
  // NaN unless both parts are positive.
  double log_multiple(Row row, double equity) const {
    return equity + claims[row] > 0 ? std::log((equity + claims[row]) / base[row]) : kMissing;
  }
  double equity(Row row, double log_multiple) const {
    return std::max(std::exp(log_multiple) * base[row] - claims[row], 0.0);
  }

  const Multiple* multiple;
  std::vector<double> base;    // positive, or NaN where the multiple does not apply
  std::vector<double> claims;  // what ranks before the shareholders, less any cash that is netted
};

// For each multiple, a logarithm in each row, which is NaN where it does not apply.
using LogMultiples = std::vector<std::vector<double>>;

struct Combined {
  double fair = kMissing;                        // 0 if the claims leave nothing
  std::array<double, kMostMultiples> weights{};  // of each multiple's value in their geometric mean
};

// Rows to value or to learn from. The data's target is the market value of equity, or NaN in a row that may not train.
struct PricedRows {
  std::size_t size() const { return data.rows(); }
  PricedRows take(std::span<const Row> rows) const;
  std::vector<double> log_multiples(std::size_t multiple) const;

  // No price enters the weights.
  Combined combine(const LogMultiples& logs, Row row) const;
  std::vector<double> fair_values(const LogMultiples& logs) const;

  Dataset data;
  std::vector<Basis> bases;
};

}  // namespace ledgerwood
