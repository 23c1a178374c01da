#include "call/noise.hpp"

#include <algorithm>

#include "call/parts.hpp"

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

ops::Port noise_shape_input() {
  return {.name = "noise_shape",
          .type = "Index",
          .doc =
              "The shape of the draws, which broadcasts to the tensor's. At equal rank, -1 takes "
              "the tensor's size.",
          .arity = ops::Arity::Optional,
          .form = ops::Form::Vector,
          .literal = DType::Int64};
}

int64_t infer_draws(const Arguments& arguments, std::string_view input,
                    const std::optional<Shape>& global_shape) {
  constexpr int kLargestRank = 8;
  std::optional<Shape> draws = arguments.info(input).shape;
  if (draws && (draws->rank() < 1 || draws->rank() > kLargestRank)) {
    fail_value(input, " must have rank 1 to ", kLargestRank, ", got shape ", *draws);
  }
  if (arguments.has("noise_shape")) {
    if (!arguments.known("noise_shape")) return ops::kUnknown;
    const std::optional<Shape> noise = arguments.sizes("noise_shape");
    if (!global_shape) {
      draws = draws ? noise_shape_within(noise, *draws) : noise;
    } else if (draws && draws->rank() == global_shape->rank()) {
      draws = noise_part(noise_shape_within(noise, *global_shape), {*draws, *draws}).shape;
    } else {
      return ops::kUnknown;
    }
  }
  if (!draws) return ops::kUnknown;
  if (std::count(draws->begin(), draws->end(), 0) > 0) return 0;
  if (std::count(draws->begin(), draws->end(), ops::kUnknown) > 0) return ops::kUnknown;
  return draws->count();
}

}  // namespace samebits::detail
