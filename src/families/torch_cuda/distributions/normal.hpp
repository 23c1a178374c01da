#pragma once

#include "families/torch_cuda/distributions/distribution.hpp"
#include "math/log.hpp"
#include "math/sine.hpp"

namespace samebits::detail::torch_cuda {

inline constexpr float kRadiansPerWord = 0x1.921fb6p-30F;

/// Box-Muller. Words 0 and 1 make lanes 0 and 1, the sine first; words 2 and 3 make the others.
SAMEBITS_HD float standard_normal32(const Words& words, int lane) {
  const float radius = std::sqrt(-2 * log32(uniform32(words[lane & 2])));
  const float angle =
      std::fma(static_cast<float>(words[lane | 1]), kRadiansPerWord, kRadiansPerWord / 2);
  return radius * (lane % 2 == 0 ? sine32(angle) : cosine32(angle));
}

SAMEBITS_HD double standard_normal64(const Words& words, int lane) {
  const double radius = std::sqrt(-2 * log64(uniform64(words.w0, words.w1)));
  return radius * sine_pi64(std::fma(join53(words.w2, words.w3), 0x1p-52, 0x1p-53), lane == 1);
}

struct Normal : Distribution {
  static constexpr auto kDTypes = kFloats;

  double mean = 0;
  double std = 1;

  static Normal of(const TorchRelease& /*release*/, DType dtype, double mean, double std) {
    check_dtype("dtype", dtype, kDTypes);
    if (!(std >= 0)) fail_value("std must be at least 0, got ", std);
    return {in(dtype), arithmetic_value(mean, dtype), arithmetic_value(std, dtype)};
  }

  /// Lanes come in pairs, which share their words.
  constexpr int words_of_lanes(int count) const {
    return Distribution::words_of_lanes(count + count % 2);
  }

  SAMEBITS_HD float value32(const Words& words, int lane) const {
    return std::fma(standard_normal32(words, lane), static_cast<float>(std),
                    static_cast<float>(mean));
  }

  SAMEBITS_HD uint64_t value(const Words& words, int lane) const {
    if (lanes == 2) return bit_cast<uint64_t>(std::fma(standard_normal64(words, lane), std, mean));
    return encode_float(value32(words, lane), dtype);
  }
};

}  // namespace samebits::detail::torch_cuda
