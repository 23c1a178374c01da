#pragma once

#include <cstdint>

#include "samebits/tensor.hpp"

namespace samebits::detail {

/// The addresses from a tensor's lowest byte to just past its highest.
struct Extent {
  uintptr_t begin;
  uintptr_t end;
};
Extent extent(const Tensor& tensor);

/// Whether two tensors share a byte. It says yes where a bounded search cannot tell.
bool overlaps(const Tensor& a, const Tensor& b);
/// Whether two elements of the tensor may share a byte.
bool overlaps_itself(const Tensor& tensor);
/// Whether each position is the very same bytes in both.
bool same_elements(const Tensor& a, const Tensor& b);

}  // namespace samebits::detail
