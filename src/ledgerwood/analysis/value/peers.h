// The training firms whose multiples make up a fair value.
#pragma once

#include "ledgerwood/analysis/value/valuer.h"

namespace ledgerwood {

// The number of peers that stands for every training row.
inline constexpr std::size_t kAllPeers = static_cast<std::size_t>(-1);
// The peers that a report shows and a list names.
inline constexpr std::size_t kNamedPeers = 10;

struct Peer {
  Row row;             // in the pool; of a firm's rows, the one that weighs most
  double weight;       // of that row
  double firm_weight;  // of all the firm's rows
};

struct Peers {
  std::vector<std::vector<Peer>> by_multiple;  // the heaviest firms, or every training row
  std::vector<double> explained;               // the log multiples that all the weights add up to
  std::vector<Peer> overall;                   // across the multiples, by their weights in the fair value
};

void declare_peers(std::string& peers, OptionSet& options);
// Throws an InputError unless the text is a count or "all".
std::size_t peer_count(const std::string& text);
// Throws an InputError if peers.csv would have more lines than is sensible.
void check_peer_lines(double lines);

// Whether every model's predictions are weighted sums of its training targets.
bool has_exact_weights(const Valuer& valuer);
// For a valuer whose own are not: the default booster on the same rows.
Valuer stand_in_valuer(const PricedRows& training, const Context& context);

// The valuer has exact weights, and was fitted to `training`, which is the pool. There is an entry for each asked row.
std::vector<Peers> find_peers(const Valuer& valuer, const PricedRows& training, const PricedRows& asked,
                              std::size_t count, const Context& context);

// `row`, and `id`, `name` and `time` where the accounts have them.
Table peer_keys(const Accounts& accounts);
// A line for each peer. `asked` has the keys of the rows valued, and `keys` those of the pool.
Table peer_table(std::span<const Peers> peers, const Table& asked, const PricedRows& pool, const Table& keys);
// "Acme (ACM)", "ACM" or "row 7".
std::string key_title(const Table& keys, Row row);
// `peers`: the titles of each row's leading peers.
Column peer_names(std::span<const Peers> peers, const Table& keys);

}  // namespace ledgerwood
