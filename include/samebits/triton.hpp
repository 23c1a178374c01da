#pragma once

// Triton's generator, whose values are functions of a seed and of offsets.

#include <array>
#include <variant>
#include <vector>

#include "samebits/stream.hpp"
#include "samebits/tensor.hpp"

namespace samebits::triton {

/// Offsets that take no memory. The one at row-major position i is start + i * step, in 64 bits.
struct OffsetRange {
  Shape shape;
  int64_t start = 0;
  int64_t step = 1;
};

/// The dtype of a tensor counts as it does in Triton: -1 is 2^64 - 1 in int64, and 2^32 - 1 in a
/// narrower dtype.
using Offsets = std::variant<Tensor, OffsetRange>;

}  // namespace samebits::triton

#include "samebits/generated/triton.hpp"
