#pragma once

// The two operators that count: boundaries below a value, and positions below a length.

#include "core/element.hpp"

namespace samebits::detail {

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

/// How many j in [0, maxlen) have j < length, with j converted to the length's type.
template <class Real>
SAMEBITS_HD int32_t positions_below(Real length, int32_t maxlen) {
  if (!(length > 0)) return 0;
  const int32_t ceiling =
      static_cast<double>(length) < maxlen ? static_cast<int32_t>(std::ceil(length)) : maxlen;
  // Above 2^24 a float32 j can round up to the length, at most 64 times in a row.
  int32_t count = ceiling;
  while (!(static_cast<Real>(count - 1) < length)) --count;
  return count;
}

/// The ones in the row of a sequence mask. The length is int32, int64, float32 or float64.
SAMEBITS_HD int32_t row_ones(const void* length, DType dtype, int32_t maxlen) {
  if (dtype == DType::Float32) return positions_below(load<float>(length), maxlen);
  if (dtype == DType::Float64) return positions_below(load<double>(length), maxlen);
  const int64_t whole = dtype == DType::Int32 ? load<int32_t>(length) : load<int64_t>(length);
  return static_cast<int32_t>(whole < 0 ? 0 : whole < maxlen ? whole : maxlen);
}

}  // namespace samebits::detail
