// The pricing step of the dense simplex, with one column in each vector lane.
#include <limits>

#include "ledgerwood/math/linear_program.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ledgerwood/math/column_prices.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ledgerwood::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

std::size_t price_columns(const ColumnBlock& block, const double* gains, const double* sizes, double floor,
                          double* prices) {
  const hn::CappedTag<double, ColumnBlock::kTile> doubles;
  const std::size_t lanes = hn::Lanes(doubles);
  const std::size_t rows = block.rows();
  const std::size_t columns = block.columns();
  auto most = hn::Set(doubles, floor);
  for (std::size_t column = 0; column < columns; column += lanes) {
    const double* entries = &block.at(0, column);
    auto gain = hn::Zero(doubles);
    auto size = hn::Set(doubles, std::numeric_limits<double>::min());
    for (std::size_t row = 0; row < rows; ++row) {
      const auto entry = hn::LoadU(doubles, entries + row * ColumnBlock::kTile);
      gain = hn::MulAdd(entry, hn::Set(doubles, gains[row]), gain);
      size = hn::MulAdd(hn::Abs(entry), hn::Set(doubles, sizes[row]), size);
    }
    const auto price = hn::Div(gain, size);
    hn::StoreU(price, doubles, prices + column);
    most = hn::Max(most, price);
  }
  const double best = hn::ReduceMax(doubles, most);
  for (std::size_t column = 0; best > floor && column < columns; column += lanes) {
    const auto lane = hn::FindFirstTrue(doubles, hn::Eq(hn::LoadU(doubles, prices + column), hn::Set(doubles, best)));
    if (lane >= 0) return column + lane;
  }
  return columns;
}

}  // namespace ledgerwood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ledgerwood {

HWY_EXPORT(price_columns);

std::size_t ColumnBlock::price(const double* gains, const double* sizes, double floor, double* prices) const {
  return HWY_DYNAMIC_DISPATCH(price_columns)(*this, gains, sizes, floor, prices);
}

}  // namespace ledgerwood
#endif
