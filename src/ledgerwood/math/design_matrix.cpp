#include "ledgerwood/math/design_matrix.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ledgerwood/math/design_matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ledgerwood::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
// Columns are taken four at a time, so that each load of the shared vector serves four products.
using FourColumns = std::array<const float*, 4>;

HWY_INLINE hn::Vec<Doubles> widened(const float* values) {
  return hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), values));
}

void add_multiples(FourColumns columns, std::array<double, 4> factors, std::size_t count, double* sums) {
  const Doubles tag;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    auto sum = hn::LoadU(tag, sums + i);
#pragma GCC unroll 4
    for (int c = 0; c < 4; ++c) sum = hn::MulAdd(widened(columns[c] + i), hn::Set(tag, factors[c]), sum);
    hn::StoreU(sum, tag, sums + i);
  }
  for (; i < count; ++i) {
    for (int c = 0; c < 4; ++c) sums[i] += columns[c][i] * factors[c];
  }
}

std::array<double, 4> dots(FourColumns columns, const double* values, std::size_t count) {
  const Doubles tag;
  std::array<hn::Vec<Doubles>, 4> lanes{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
  const std::size_t whole = count - count % hn::Lanes(tag);
  for (std::size_t i = 0; i < whole; i += hn::Lanes(tag)) {
#pragma GCC unroll 4
    for (int c = 0; c < 4; ++c) lanes[c] = hn::MulAdd(widened(columns[c] + i), hn::LoadU(tag, values + i), lanes[c]);
  }
  std::array<double, 4> sums{};
#pragma GCC unroll 4
  for (int c = 0; c < 4; ++c) {
    sums[c] = hn::ReduceSum(tag, lanes[c]);
    for (std::size_t i = whole; i < count; ++i) sums[c] += columns[c][i] * values[i];
  }
  return sums;
}

// Adds one panel of rows to the lower triangle, four columns by four so that each load feeds four products.
void add_gram(const DesignMatrix& matrix, const double* weights, std::size_t begin, std::size_t end, double* gram) {
  constexpr std::size_t kPanel = 512;
  constexpr std::size_t kStride = kPanel + 16;  // so that columns do not share cache sets
  const hn::CappedTag<float, 16> tag;
  const std::size_t size = matrix.columns.size();
  hwy::AlignedVector<float> panel((size + 3) * kStride);
  for (std::size_t first = begin; first < end; first += kPanel) {
    const std::size_t count = std::min(kPanel, end - first);
    std::array<float, kPanel> root{};
    for (std::size_t i = 0; i < count; ++i) root[i] = std::sqrt(static_cast<float>(weights[first + i]));
    for (std::size_t c = 0; c < size; ++c) {
      for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
        const auto value = hn::LoadN(tag, &matrix.columns[c][first + i], count - i);
        hn::Store(hn::Mul(value, hn::LoadU(tag, &root[i])), tag, &panel[c * kStride + i]);
      }
    }
    for (std::size_t a = 0; a < size; a += 4) {
      for (std::size_t b = 0; b <= a; b += 4) {
        std::array<hn::Vec<decltype(tag)>, 16> sums;
#pragma GCC unroll 16
        for (auto& sum : sums) sum = hn::Zero(tag);
        for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
#pragma GCC unroll 16
          for (std::size_t k = 0; k < 16; ++k) {
            sums[k] = hn::MulAdd(hn::Load(tag, &panel[(a + k / 4) * kStride + i]),
                                 hn::Load(tag, &panel[(b + k % 4) * kStride + i]), sums[k]);
          }
        }
#pragma GCC unroll 16
        for (std::size_t k = 0; k < 16; ++k) {
          if (a + k / 4 < size && b + k % 4 < size) gram[(a + k / 4) * size + b + k % 4] += hn::ReduceSum(tag, sums[k]);
        }
      }
    }
  }
}

}  // namespace ledgerwood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ledgerwood {

HWY_EXPORT(add_multiples);
HWY_EXPORT(dots);
HWY_EXPORT(add_gram);

namespace {

// Past the end, the last column stands in.
std::array<const float*, 4> four_columns(const DesignMatrix& matrix, std::size_t first, std::size_t row) {
  std::array<const float*, 4> four{};
  for (std::size_t c = 0; c < 4; ++c)
    four[c] = matrix.columns[std::min(first + c, matrix.columns.size() - 1)].data() + row;
  return four;
}

}  // namespace

std::vector<double> DesignMatrix::times(std::span<const double> coefficients, const Context& context) const {
  std::vector<double> product(rows);
  context.parallel_chunks(rows, 2048, [&](std::size_t begin, std::size_t end) {
    for (std::size_t c = 0; c < columns.size(); c += 4) {
      std::array<double, 4> factors{};
      std::ranges::copy(coefficients.subspan(c, std::min(4UZ, columns.size() - c)), factors.begin());
      HWY_DYNAMIC_DISPATCH(add_multiples)(four_columns(*this, c, begin), factors, end - begin, &product[begin]);
    }
  });
  return product;
}

std::vector<double> DesignMatrix::transposed_times(std::span<const double> values, const Context& context) const {
  std::vector<double> product(columns.size() + 3);
  context.parallel_chunks(columns.size(), 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t c = begin; c < end; c += 4)
      std::ranges::copy(HWY_DYNAMIC_DISPATCH(dots)(four_columns(*this, c, 0), values.data(), rows), &product[c]);
  });
  product.resize(columns.size());
  return product;
}

std::vector<double> DesignMatrix::weighted_gram(std::span<const double> weights, const Context& context) const {
  const std::size_t size = columns.size();
  const std::size_t chunk = std::max<std::size_t>(2048, rows / 16 + 1);
  std::vector<std::vector<double>> parts((rows + chunk - 1) / chunk, std::vector<double>(size * size));
  context.parallel_chunks(rows, chunk, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(add_gram)(*this, weights.data(), begin, end, parts[begin / chunk].data());
  });
  std::vector<double> gram(size * size);
  for (std::size_t a = 0; a < size; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      for (const std::vector<double>& part : parts) gram[a * size + b] += part[a * size + b];
      gram[b * size + a] = gram[a * size + b];
    }
  }
  return gram;
}

}  // namespace ledgerwood
#endif
