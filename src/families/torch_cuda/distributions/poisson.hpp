#pragma once

#include "families/torch_cuda/distributions/sampler.hpp"
#include "math/units.hpp"

namespace samebits::detail::torch_cuda {

struct Poisson : Sampler {
  static constexpr std::array kNames = {"rate"};
  static constexpr uint64_t kIncrement = 20;
  static constexpr float kProductsBelow = 64;
  static constexpr float kExpStep = 0x1.77313ap-8F;
  static constexpr float kLog2ELow = 0x1.4ae0cp-26F;

  static Poisson of(Call& call, const TorchRelease& /*release*/, const Tensor& rate) {
    call.input("rate", rate, kFloats);
    const std::string found = call.first_outside(rate, 0, std::nextafter(64.0, 0));
    if (!found.empty()) {
      check_non_negative(call, "rate", rate);
      fail_unsupported("rate must be below 64, got ", found,
                       ". From there cuRAND has other methods, ",
                       "which are not reproduced; add up draws at lower rates, on the GPU too");
    }
    return {{rate.dtype()}};
  }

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

  static SAMEBITS_HD double value(WordReader& words, double rate) {
    return by_products(words, static_cast<float>(rate));
  }
};

}  // namespace samebits::detail::torch_cuda
