#pragma once

#include "core/element.hpp"

namespace samebits::detail::tensor_ops {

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

}  // namespace samebits::detail::tensor_ops
