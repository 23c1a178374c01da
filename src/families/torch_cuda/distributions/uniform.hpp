#pragma once

#include "families/torch_cuda/distributions/distribution.hpp"

namespace samebits::detail::torch_cuda {

struct Uniform : Distribution {
  static constexpr auto kDTypes = kFloats;

  /// The bounds and the range are exact in the dtype. A value that rounds to `high` becomes `low`.
  double low;
  double high;
  double range;

  static Uniform of(const TorchRelease& /*release*/, DType dtype, double low, double high) {
    check_uniform(dtype, low, high);
    low = round_to(dtype, low);
    high = round_to(dtype, high);
    return {in(dtype), low, high, round_to(dtype, high - low)};
  }

  SAMEBITS_HD uint64_t value(const Words& words, int lane) const {
    if (lanes == 2) {
      const double x = std::fma(wide_uniform(words, lane), range, low);
      return bit_cast<uint64_t>(x == high ? low : x);
    }
    const uint32_t x = encode_float(
        std::fma(uniform32(words[lane]), static_cast<float>(range), static_cast<float>(low)),
        dtype);
    return decode_float(x, dtype) == static_cast<float>(high) ? encode_double(low, dtype) : x;
  }
};

}  // namespace samebits::detail::torch_cuda
