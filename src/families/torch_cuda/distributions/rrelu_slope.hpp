#pragma once

#include "families/torch_cuda/distributions/distribution.hpp"

namespace samebits::detail::torch_cuda {

struct RreluSlope : Distribution {
  static constexpr auto kDTypes = kFloats;
  /// rrelu has a kernel of its own, though with the fill kernel's layout.
  static constexpr bool kUsesFillKernel = false;

  double lower;
  double range;

  static RreluSlope of(const TorchRelease& /*release*/, DType dtype, double lower, double upper) {
    check_dtype("dtype", dtype, kDTypes);
    if (!(std::isfinite(lower) && std::isfinite(upper) && lower <= upper))
      fail_value("lower must be at most upper, and both finite, got ", lower, " and ", upper);
    return {in(dtype), lower, upper - lower};
  }

  SAMEBITS_HD uint64_t value(const Words& words, int lane) const {
    const double u =
        lanes == 2 ? wide_uniform(words, lane) : round_to(dtype, uniform32(words[lane]));
    return encode_double(std::fma(u, range, lower), dtype);
  }
};

}  // namespace samebits::detail::torch_cuda
