#pragma once

// Where a dropout's input lies in the tensor that PyTorch held.

#include <optional>

#include "core/shapes.hpp"

namespace samebits::detail {

/// The region of the global shape that a tensor of shape `x` holds.
Box local_view(const Shape& x, const std::optional<Shape>& global_shape, const Region& region);
/// The region of a noise tensor that broadcasts to the region `local` of the whole.
Box noise_region(const Shape& noise, const Box& local);

}  // namespace samebits::detail
