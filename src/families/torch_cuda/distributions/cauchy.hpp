#pragma once

#include "families/torch_cuda/distributions/distribution.hpp"
#include "math/units.hpp"

namespace samebits::detail::torch_cuda {

struct Cauchy : Distribution {
  static constexpr auto kDTypes = kFloatsTo32;
  static constexpr float kPi = 0x1.921fb6p+1F;
  /// How far u stays from 0 and 1, where the tangent has its poles.
  static constexpr float kMargin = 0x1p-23F;

  float median;
  float sigma;

  static Cauchy of(const TorchRelease& /*release*/, DType dtype, double median, double sigma) {
    refuse_float64(dtype);
    check_dtype("dtype", dtype, kDTypes);
    if (!(sigma > 0)) fail_value("sigma must be above 0, got ", sigma);
    return {in(dtype), static_cast<float>(arithmetic_value(median, dtype)),
            static_cast<float>(sigma)};
  }

  SAMEBITS_HD uint64_t value(const Words& words, int lane) const {
    const float u = std::fmin(std::fmax(uniform32(words[lane]), kMargin), 1 - kMargin);
    const float angle = kPi * (u - 0.5F);
    const float size = sine32(std::fabs(angle)) * reciprocal_unit(cosine32(std::fabs(angle)));
    return encode_float(std::fma(angle < 0 ? -size : size, sigma, median), dtype);
  }
};

}  // namespace samebits::detail::torch_cuda
