// Random streams with our own distributions, because the standard library's differ between implementations.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>
#include <utility>

namespace ledgerwood {

// A stream's key from a name, so that adding other periods or firms does not change a draw.
inline std::uint64_t name_stream(std::string_view name) {
  std::uint64_t key = 0;
  for (const unsigned char byte : name) key = key * 257 + byte;
  return key;
}

// SplitMix64 (Steele, Lea and Flood, 2014).
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // An independent stream for a fold, tree or node. It does not advance this one, so the order of work cannot matter.
  Random stream(std::uint64_t key) const { return Random(mix(mix(state_ + kStep) ^ (key + 1) * kStep)); }

  // A Random made from this continues the same stream.
  std::uint64_t state() const { return state_; }

  std::uint64_t bits() { return mix(state_ += kStep); }
  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  // In [0, count).
  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(((bits() >> 32) * count) >> 32); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class Range>
  void shuffle(Range& values) {
    for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace ledgerwood
