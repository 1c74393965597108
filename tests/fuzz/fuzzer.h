// A seeded fuzzer. GCC cannot drive libFuzzer, and our formats need mutations that know their structure.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledgerwood/base/random.h"

namespace ledgerwood {

struct FuzzTarget {
  std::vector<std::string> seeds;  // each must be read without an error
  // May throw an InputError. Any other exception is a finding, as is a crash, a hang or a huge allocation.
  std::function<void(const std::string&)> read;
  // Changes an input, and may borrow from another.
  std::function<void(std::string& input, const std::string& other, Random&)> mutate;
  int brief_runs = 300;
};

// Makes a brief run that is always the same. With LEDGERWOOD_FUZZ_SECONDS, it runs for that much processor time from a
// new seed, and leaves each finding in the working folder. LEDGERWOOD_FUZZ_INPUT names a finding to read alone.
void fuzz(const FuzzTarget& target);

// Cuts, repeats and swaps pieces of text, and puts in extreme numbers and some words, which have a space between them.
decltype(FuzzTarget::mutate) text_mutator(std::string_view words);

template <class Range>
const auto& any_of_these(const Range& choices, Random& random) {
  return choices[random.below(std::size(choices))];
}

}  // namespace ledgerwood
