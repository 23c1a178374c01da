#include "exec/noise_shape.hpp"

#include "core/errors.hpp"
#include "core/packed_mask.hpp"

namespace samebits::detail {

Shape fill_noise_shape(const std::optional<Shape>& noise, const Shape& x) {
  if (!noise) return x;
  Shape filled = *noise;
  for (int axis = 0; axis < filled.rank(); ++axis) {
    if (filled[axis] == -1 && filled.rank() == x.rank()) {
      filled[axis] = x[axis];
    } else if (filled[axis] < 0) {
      fail_value("noise_shape must have sizes from 0, and can take one from x only at x's rank, ",
                 x.rank(), "; got ", *noise);
    }
  }
  return filled;
}

Shape noise_shape_within(const std::optional<Shape>& noise, const Shape& x) {
  const Shape filled = fill_noise_shape(noise, x);
  if (!broadcasts_to(filled, x))
    fail_value("noise_shape must broadcast to shape ", x, ", got ", filled);
  return filled;
}

IndexMap draw_of_position(const Shape& noise, const Shape& shape) {
  return IndexMap::of(shape, broadcast_strides(noise, dense_strides(noise), shape.rank()));
}

void check_mask_shape(const Shape& mask, int64_t draws) {
  const Shape expected{packed_mask_bytes(draws)};
  if (mask != expected) {
    fail_value("mask must have shape ", expected, " for ", draws, " draws, got ", mask);
  }
}

}  // namespace samebits::detail
