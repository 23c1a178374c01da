#pragma once

// What PyTorch's kernels add to the offset. samebits.torch needs that even where the values are
// refused, so that the draws after one that is left to PyTorch are still the GPU's.

#include <limits>

#include "families/torch_cuda/lease.hpp"

namespace samebits::detail::torch_cuda {

/// `shape` has the batch, the heads, the queries and the keys.
uint64_t attention_increment(bool flash, const Shape& shape);

/// `kernel` is "fill", a sampler, "multinomial_cdf", one of attention's back ends or "cudnn_rnn".
uint64_t increment_of(const GeneratorLease& lease, std::string_view kernel, const Shape& shape,
                      DType dtype);

/// The p with which dropout() does what native_dropout does, which draws even at p = 0.
inline double native_dropout_probability(double p) {
  return p == 0 ? std::numeric_limits<double>::min() : p;
}

}  // namespace samebits::detail::torch_cuda
