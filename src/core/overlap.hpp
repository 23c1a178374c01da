#pragma once

#include <cstdint>
#include <string_view>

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

/// Whether an input may be the very same elements as `out`. No other overlap ever works.
enum class InPlace { Refused, Allowed };
/// Throws if `out` overlaps the input called `name` in a way that is not allowed.
void check_overlap(const Tensor& out, std::string_view name, const Tensor& input, InPlace in_place);

}  // namespace samebits::detail
