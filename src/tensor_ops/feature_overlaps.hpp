#pragma once

#include <vector>

#include "samebits/tensor.hpp"

namespace samebits::detail::tensor_ops {

/// For float32 and int32 vectors. An output may be its own feature's values, and may touch nothing
/// else. The time is near linear, also for the columns of matrices.
void check_feature_overlaps(const std::vector<Tensor>& values,
                            const std::vector<Tensor>& boundaries, const std::vector<Tensor>& out);

}  // namespace samebits::detail::tensor_ops
