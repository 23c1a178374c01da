#pragma once

#include "families/torch_cuda/distributions/distribution.hpp"

namespace samebits::detail::torch_cuda {

struct Bernoulli : Distribution {
  static constexpr auto kDTypes = kResultTypes;

  /// With 2 lanes a uniform number is compared with p, and with 4 a word with the threshold.
  double p;
  uint32_t threshold;

  static Bernoulli of(const TorchRelease& /*release*/, DType dtype, double p) {
    check_dtype("dtype", dtype, kDTypes);
    check_probability(p);
    return {in(dtype), p, word_threshold(static_cast<float>(p))};
  }

  SAMEBITS_HD uint64_t value(const Words& words, int lane) const {
    const bool hit = lanes == 2 ? wide_uniform(words, lane) < p : words[lane] < threshold;
    return hit ? encode_integer(1, dtype) : 0;
  }
};

/// Bernoulli with a tensor p is another kernel: element i has word i % 4 of thread i / 4, the test
/// is not strict, and p is rounded to float32 unless the result is float64.
SAMEBITS_HD bool bernoulli_hit(uint32_t word, double p, DType dtype) {
  return uniform32(word) <= (dtype == DType::Float64 ? p : static_cast<float>(p));
}
inline constexpr uint64_t kTensorBernoulliIncrement = 12;

}  // namespace samebits::detail::torch_cuda
