#pragma once

#include <vector>

#include "samebits/tensor.hpp"

namespace samebits {

struct BucketizeOptions {
  /// Whether a value equal to a boundary goes to the bucket on its right.
  bool right = false;
  /// The dtype of the result: Int64 or Int32.
  DType dtype = DType::Int64;
  Tensor out{};
  Execution execution{};
};

/// torch.bucketize. The two dtypes are promoted as PyTorch promotes them. The boundaries must
/// ascend and hold no NaN.
SAMEBITS_API Tensor bucketize(const Tensor& x, const Tensor& boundaries,
                              const BucketizeOptions& options = {});

struct BoostedTreesBucketizeOptions {
  /// Empty, or an int32 vector for each feature.
  std::vector<Tensor> out{};
  Execution execution{};
};

/// TensorFlow's BoostedTreesBucketize, for one float32 vector of values and one of boundaries per
/// feature. n boundaries make n buckets, NaN goes to bucket 0, and subnormals count as zero.
SAMEBITS_API std::vector<Tensor> boosted_trees_bucketize(
    const std::vector<Tensor>& values, const std::vector<Tensor>& boundaries,
    const BoostedTreesBucketizeOptions& options = {});

}  // namespace samebits
