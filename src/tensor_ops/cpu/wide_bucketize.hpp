#pragma once

#include "samebits/tensor.hpp"

namespace samebits::detail::tensor_ops {

/// torch.bucketize for x and boundaries that are both float64 or both int64. The boundaries are
/// contiguous, aligned and sorted.
void wide_bucketize(const Tensor& x, const Tensor& boundaries, bool right, const Tensor& out);

}  // namespace samebits::detail::tensor_ops
