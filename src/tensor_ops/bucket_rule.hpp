#pragma once

// The buckets of PyTorch's and of TensorFlow's operator, which differ only in their corners.

#include "core/element.hpp"

namespace samebits::detail::tensor_ops {

/// A value's bucket is the number of boundaries whose key is below the value's. Keys are integers
/// that order as the floats do, with each framework's corners built in.
struct BucketRule {
  /// Magnitudes below this bit pattern count as zero.
  int32_t zero_below;
  /// 1 makes a value pass the boundaries that it equals.
  int32_t value_bias;
  int32_t nan_key;

  SAMEBITS_HD static BucketRule torch(bool right) { return {0, right ? 1 : 0, INT32_MAX}; }
  SAMEBITS_HD static BucketRule tensorflow() { return {0x00800000, 0, INT32_MIN}; }

  SAMEBITS_HD int32_t boundary_key(uint32_t bits) const {
    const auto magnitude = static_cast<int32_t>(bits & 0x7FFFFFFF);
    if (magnitude < zero_below) return 0;
    return bits >> 31 == 0 ? magnitude : -magnitude;
  }

  SAMEBITS_HD int32_t value_key(uint32_t bits) const {
    return (bits & 0x7FFFFFFF) > 0x7F800000 ? nan_key : boundary_key(bits) + value_bias;
  }
};

}  // namespace samebits::detail::tensor_ops
