#pragma once

// Where a dropout's input lies in the tensor that PyTorch held.

#include <optional>

#include "core/shapes.hpp"

namespace samebits::detail {

/// The part of the whole that a tensor of shape `x` is.
Box local_view(const Shape& x, const std::optional<Shape>& global_shape, const Region& region);
/// The part of a noise tensor that a part of the whole reads.
Box noise_region(const Shape& noise, const Box& local);

}  // namespace samebits::detail
