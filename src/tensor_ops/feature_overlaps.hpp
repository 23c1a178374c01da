#pragma once

#include <vector>

#include "samebits/tensor.hpp"

namespace samebits::detail::tensor_ops {

/// Throws if an output overlaps any of these float32 and int32 vectors, unless it is its own
/// feature's values. The time is near linear, also for the columns of matrices.
void check_feature_overlaps(const std::vector<Tensor>& values,
                            const std::vector<Tensor>& boundaries, const std::vector<Tensor>& out);

}  // namespace samebits::detail::tensor_ops
