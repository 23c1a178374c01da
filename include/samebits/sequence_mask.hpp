#pragma once

#include <cstdint>

#include "samebits/tensor.hpp"

namespace samebits {

struct SequenceMaskOptions {
  /// The size of the new axis, from 1 to 2^31-1. Negative: the largest length, truncated.
  int64_t maxlen = -1;
  DType dtype = DType::Int64;
  Tensor out{};
  Execution execution{};
};

/// Paddle's sequence_mask: y[..., j] = j < lengths[...], for int32, int64, float32 or float64.
SAMEBITS_API Tensor sequence_mask(const Tensor& lengths, const SequenceMaskOptions& options = {});

}  // namespace samebits
