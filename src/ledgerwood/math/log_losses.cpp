#include "ledgerwood/math/log_losses.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ledgerwood/math/log_losses.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After foreach_target.h, which compiles it once for each instruction set.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace ledgerwood::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

double log_loss_kernel(std::span<const double> log_odds, const double* outcomes, const double* weights,
                       double* probabilities) {
  const hn::ScalableTag<double> tag;
  const auto one = hn::Set(tag, 1);
  auto sum = hn::Zero(tag);
  for (std::size_t i = 0; i < log_odds.size(); i += hn::Lanes(tag)) {
    const std::size_t left = log_odds.size() - i;
    const auto score = hn::LoadN(tag, &log_odds[i], left);
    const auto odds = hn::Exp(tag, hn::Neg(hn::Min(hn::Abs(score), hn::Set(tag, 700))));
    const auto loss = hn::Add(hn::NegMulAdd(hn::LoadN(tag, outcomes + i, left), score, hn::ZeroIfNegative(score)),
                              hn::Log1p(tag, odds));
    const auto weight =
        weights != nullptr ? hn::LoadN(tag, weights + i, left) : hn::IfThenElseZero(hn::FirstN(tag, left), one);
    sum = hn::MulAdd(weight, loss, sum);
    hn::StoreN(hn::Div(hn::IfNegativeThenElse(score, odds, one), hn::Add(one, odds)), tag, probabilities + i, left);
  }
  return hn::ReduceSum(tag, sum);
}

}  // namespace ledgerwood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ledgerwood {

HWY_EXPORT(log_loss_kernel);

double summed_log_loss(std::span<const double> log_odds, std::span<const double> outcomes,
                       std::span<const double> weights, std::span<double> probabilities) {
  return HWY_DYNAMIC_DISPATCH(log_loss_kernel)(log_odds, outcomes.data(), weights.empty() ? nullptr : weights.data(),
                                               probabilities.data());
}

}  // namespace ledgerwood
#endif
