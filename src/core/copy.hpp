#pragma once

// Moves elements between CPU tensors of any layout and contiguous buffers.

#include "core/index_map.hpp"

namespace samebits::detail {

void gather(const Elements& from, int64_t begin, int64_t count, void* to);
void scatter(const void* from, const Elements& to, int64_t begin, int64_t count);
/// Gathers and widens the elements of a float tensor.
void gather_doubles(const Elements& from, int64_t begin, int64_t count, double* to);

/// Copies between tensors of one shape, converting as Tensor::to does. Equal dtypes keep every bit.
void copy(const Tensor& from, const Tensor& to);

}  // namespace samebits::detail
