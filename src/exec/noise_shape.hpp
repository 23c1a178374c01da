#pragma once

// The noise shape of the dropouts, and their packed mask.

#include <optional>

#include "core/index_map.hpp"

namespace samebits::detail {

/// The shape of the draws for x: its own, or `noise` with each -1 filled in.
Shape fill_noise_shape(const std::optional<Shape>& noise, const Shape& x);
/// As fill_noise_shape(), for a shape that must also broadcast to x.
Shape noise_shape_within(const std::optional<Shape>& noise, const Shape& x);
/// Takes each position of `shape` to its draw.
IndexMap draw_of_position(const Shape& noise, const Shape& shape);

void check_mask_shape(const Shape& mask, int64_t draws);

}  // namespace samebits::detail
