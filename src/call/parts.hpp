#pragma once

// Where a dropout's input lies in the tensor that PyTorch held.

#include <optional>

#include "core/shapes.hpp"

namespace samebits::detail {

/// The strides of a dense tensor whose axes lie in memory in this order, slowest first.
Shape strides_in_order(const Shape& shape, const Shape& order);
/// One value an axis, in that order if there is one.
Shape permuted(const Shape& values, const std::optional<Shape>& order);
/// The part of the whole that a tensor of shape `x` is.
Box place_of(const Shape& x, const std::optional<Shape>& global_shape, const Region& region);
/// The part of a noise tensor that a part of the whole reads.
Box noise_part(const Shape& noise, const Box& part);

}  // namespace samebits::detail
