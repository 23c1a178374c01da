#pragma once

// The noise shape of the dropouts, and their packed mask.

#include "call/operator.hpp"

namespace samebits::detail {

/// The shape of the draws for x: its own, or `noise` with each -1 filled in.
Shape fill_noise_shape(const std::optional<Shape>& noise, const Shape& x);
/// The same, which must also broadcast to x.
Shape noise_shape_within(const std::optional<Shape>& noise, const Shape& x);
/// From each position of `shape` to its draw.
IndexMap draw_of_position(const Shape& noise, const Shape& shape);

void check_mask_shape(const Shape& mask, int64_t draws);

ops::Port noise_shape_input();
/// The number of draws of DropOutV3 and its gradient, or kUnknown.
int64_t infer_draws(const Arguments& arguments, std::string_view input,
                    const std::optional<Shape>& global_shape = {});

}  // namespace samebits::detail
