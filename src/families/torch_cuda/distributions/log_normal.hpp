#pragma once

#include "families/torch_cuda/distributions/normal.hpp"
#include "math/units.hpp"

namespace samebits::detail::torch_cuda {

struct LogNormal : Distribution {
  static constexpr auto kDTypes = kFloatsTo32;

  /// The distribution of the logarithm, which is in float32 whatever the dtype.
  Normal logarithm;

  static LogNormal of(const TorchRelease& release, DType dtype, double mean, double std) {
    refuse_float64(dtype);
    check_dtype("dtype", dtype, kDTypes);
    if (!(std > 0)) fail_value("std must be above 0, got ", std);
    return {in(dtype), Normal::of(release, DType::Float32, mean, std)};
  }

  constexpr int words_of_lanes(int count) const { return logarithm.words_of_lanes(count); }

  SAMEBITS_HD uint64_t value(const Words& words, int lane) const {
    return encode_float(exp2_unit(logarithm.value32(words, lane) * kLog2E), dtype);
  }
};

}  // namespace samebits::detail::torch_cuda
