#pragma once

// This family's CUDA kernel.

#include "exec/cuda/launch.hpp"
#include "families/triton/tasks.hpp"

namespace samebits::detail::triton {

/// An item is an offset.
template <int Results>
struct DrawKernel {
  Plan plan{};
  /// Without data, the offsets are the range from `start`.
  Elements offsets{};
  uint64_t start = 0;
  uint64_t step = 0;
  Elements out[Results]{};

  SAMEBITS_HD void operator()(int64_t position) const {
    const uint64_t counter = offsets.data != nullptr
                                 ? load_counter(offsets.at(position), offsets.dtype)
                                 : start + position * step;
    const Words words = philox(plan.seed, 0, counter);
    SAMEBITS_UNROLL
    for (int result = 0; result < Results; ++result)
      store(out[result].at(position), value_of(plan.distribution, words, result));
  }
};

using CudaKernels = cuda::KernelList<DrawKernel<1>, DrawKernel<kMostResults>>;

}  // namespace samebits::detail::triton
