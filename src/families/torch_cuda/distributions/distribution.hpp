#pragma once

// A distribution of PyTorch's fill kernel is one type, derived from Distribution. It has:
//
//   kDTypes                          the dtypes of its result;
//   of(release, dtype, parameters)   which checks the parameters and makes one;
//   value(words, lane)               the encoded element of a lane of a call, for host and device.
//
// It may also hide the members of Distribution that do not hold for it.

#include "core/checks.hpp"
#include "core/element.hpp"
#include "engines/philox.hpp"
#include "families/torch_common/parameters.hpp"
#include "families/torch_common/releases.hpp"
#include "families/torch_cuda/curand.hpp"

namespace samebits::detail::torch_cuda {

struct Distribution {
  DType dtype;
  /// The values that a call yields: 4 from one word each, or 2 from two words each.
  int lanes;

  /// Whether PyTorch draws it with its fill kernel, which follows the order of the tensor's memory
  /// and launches a tensor above 2 GiB in pieces.
  static constexpr bool kUsesFillKernel = true;

  /// Whether value() can be NaN, which marks an element as in doubt.
  static constexpr bool may_doubt() { return false; }

  static constexpr int usual_lanes(DType type) { return type == DType::Float64 ? 2 : 4; }
  /// The base of a distribution in this dtype, with the usual lanes.
  static constexpr Distribution in(DType type) { return {type, usual_lanes(type)}; }
  /// Whether a dtype with this many lanes is common enough for a CUDA kernel of its own.
  static constexpr bool is_common(DType type, int count) { return count == usual_lanes(type); }

  /// How many of a call's words its first `count` lanes read.
  constexpr int words_of_lanes(int count) const { return count * (4 / lanes); }

  /// The float64 uniform number of a lane, for a distribution with 2 lanes.
  static SAMEBITS_HD double wide_uniform(const Words& words, int lane) {
    return uniform64(words[2 * lane], words[2 * lane + 1]);
  }
};

inline constexpr std::array kFloatsTo32 = {DType::Float16, DType::BFloat16, DType::Float32};

/// Throws for float64, where a distribution's kernel calls a function of CUDA's that is not known.
inline void refuse_float64(DType dtype) {
  if (dtype == DType::Float64) {
    fail_unsupported(
        "dtype float64 is not reproduced, since CUDA computes it with functions that "
        "are not known; draw float32, on the GPU too");
  }
}

}  // namespace samebits::detail::torch_cuda
