#pragma once

#include "families/torch_cuda/distributions/normal.hpp"
#include "families/torch_cuda/distributions/sampler.hpp"
#include "math/rsqrt_unit.hpp"

namespace samebits::detail::torch_cuda {

/// cuRAND has three methods, and the rate picks one.
struct Poisson : Sampler {
  static constexpr std::array kNames = {"rate"};
  static constexpr uint64_t kIncrement = 20;
  static constexpr float kProductsBelow = 64;
  static constexpr float kNormalAbove = 4000;

  static Poisson of(Call& call, const TorchRelease& /*release*/, const Tensor& rate) {
    call.input("rate", rate, kFloats);
    const bool has_normals = !call.first_outside(rate, 0, kNormalAbove).empty();
    if (has_normals) check_non_negative(call, "rate", rate);
    return {{.dtype = rate.dtype(), .may_doubt = has_normals}};
  }

  static SAMEBITS_HD double value(WordReader& words, double rate) {
    if (rate > kNormalAbove) return by_normal(words, rate);
    return rate < kProductsBelow ? by_products(words, static_cast<float>(rate))
                                 : by_rejection(words, static_cast<float>(rate));
  }

  static constexpr float kExpStep = 0x1.77313ap-8F;
  static constexpr float kLog2ELow = 0x1.4ae0cp-26F;

  /// CUDA's expf, for x in [0, 64].
  static SAMEBITS_HD float exp32(float x) {
    const auto whole = static_cast<float>(std::floor(252.0 * std::fma(x, kExpStep, 0.5F)) - 126);
    const float rest = std::fma(x, kLog2ELow, std::fma(x, kLog2E, -whole));
    return exp2_unit(rest) * bit_cast<float>((static_cast<int32_t>(whole) + 127) << 23);
  }

  /// Knuth's method: how many uniform factors leave e^rate above 1.
  static SAMEBITS_HD float by_products(WordReader& words, float rate) {
    float count = 0;
    for (float product = exp32(rate) * uniform32(words.next()); product > 1; ++count)
      product *= uniform32(words.next());
    return count;
  }

  // The curve 1 / (1 + e^(slope (rate - x) - shift))^2 is close to the distribution function. Its
  // slope and its shift are each factor / sqrt(rate - pole) + base.
  static constexpr float kSlopePole = 0x1.fbf1b2p-4F;
  static constexpr float kSlopeFactor = 0x1.6eb708p+0F;
  static constexpr float kSlopeBase = 0x1.09ee1ep-12F;
  static constexpr float kShiftPole = 0x1.f94bb8p+0F;
  static constexpr float kShiftFactor = 0x1.b00fa6p-3F;
  static constexpr float kShiftBase = 0x1.e25018p-1F;
  /// This many times the curve's rise over a step is above that count's probability.
  static constexpr float kEnvelope = 1.3F;
  /// The least float that reaches cuRAND's limit of 1e-20.
  static constexpr float kLeastBound = 0x1.79ca12p-67F;
  static constexpr double kWideLog2E = 1.4426950408889634;

  static SAMEBITS_HD float quick_log(float x) {
    return static_cast<float>(log2_unit(x) * kLn2High);
  }
  static SAMEBITS_HD float quick_exp(float x) {
    return exp2_unit(static_cast<float>(x * kWideLog2E));
  }

  /// By Stirling's series. It rounds as the true value does from k = 6, and no smaller k is ever
  /// accepted.
  static SAMEBITS_HD float log_factorial(float k) {
    constexpr double kLogOfRootOfTwoPi = 0.9189385332046728;
    const double n = k + 1.0;
    const double s = 1 / (n * n);
    const double tail = 1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188)));
    return static_cast<float>((n - 0.5) * log64(n) - n + kLogOfRootOfTwoPi + tail / n);
  }

  /// Proposes a count by inverting the curve, and accepts it against the true probability.
  static SAMEBITS_HD float by_rejection(WordReader& words, float rate) {
    const float slope = std::fma(rsqrt_unit(rate - kSlopePole), kSlopeFactor, kSlopeBase);
    const float shift = std::fma(rsqrt_unit(rate - kShiftPole), kShiftFactor, kShiftBase);
    const auto curve = [=](float x) {
      const float s = 1 + quick_exp(std::fma(slope, rate - x, -shift));
      return reciprocal_unit(s * s);
    };
    while (true) {
      const float t = rsqrt_unit(uniform32(words.next())) - 1;
      const float z = uniform32(words.next());
      if (t <= 0) continue;
      const float k = std::floor(std::fma(-reciprocal_unit(slope), shift + quick_log(t), rate));
      if (k < 0) continue;
      const float bound = (curve(k + 1) - curve(k)) * kEnvelope;
      const float chance = quick_exp(std::fma(k, quick_log(rate), -rate) - log_factorial(k));
      if (z * bound < chance && bound >= kLeastBound) return k;
    }
  }

  /// cuRAND's count is an unsigned 32-bit integer, which saturates.
  static constexpr double kLargest = UINT32_MAX;
  /// How far the last bits of the float64 normal can move the sum, as a share of the rate.
  static constexpr double kDoubt = 0x1p-46;

  static SAMEBITS_HD double by_normal(WordReader& words, double rate) {
    const Words call{words.next(), words.next(), words.next(), words.next()};
    const double sum = std::fma(std::sqrt(rate), standard_normal64(call, 0), rate) + 0.5;
    const double low = std::floor(sum - rate * kDoubt);
    if (low >= kLargest) return kLargest;
    return low == std::floor(sum + rate * kDoubt) ? low : NAN;
  }
};

}  // namespace samebits::detail::torch_cuda
