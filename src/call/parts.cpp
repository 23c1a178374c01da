#include "call/parts.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace samebits::detail {

Shape strides_in_order(const Shape& shape, const Shape& order) {
  Shape ordered;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (order.rank() != shape.rank() || std::count(order.begin(), order.end(), axis) != 1) {
      fail_value("dim_order must hold each of the ", shape.rank(), " axes once, got ", order);
    }
  }
  if (order.rank() != shape.rank()) fail_value("dim_order must be empty at rank 0, got ", order);
  for (const int64_t axis : order) ordered.push_back(shape[static_cast<int>(axis)]);
  const Shape dense = dense_strides(ordered);
  Shape strides = shape;
  for (int i = 0; i < shape.rank(); ++i) strides[static_cast<int>(order[i])] = dense[i];
  return strides;
}

Shape permuted(const Shape& values, const std::optional<Shape>& order) {
  if (!order) return values;
  Shape result;
  for (const int64_t axis : *order) result.push_back(values[static_cast<int>(axis)]);
  return result;
}

Box place_of(const Shape& x, const std::optional<Shape>& global_shape, const Region& region) {
  if (!region.empty() && !global_shape) fail_value("region needs global_shape");
  const Shape& whole = global_shape ? *global_shape : x;
  whole.count();
  const Box box = resolve(region, whole);
  if (box.shape != x) {
    fail_value("x must have the shape of its region of global_shape ", whole, ", which is ",
               box.shape, ", got ", x);
  }
  return box;
}

Box noise_part(const Shape& noise, const Box& part) {
  Box box{noise, noise};
  for (int axis = 0; axis < noise.rank(); ++axis) {
    const int aligned = axis + part.shape.rank() - noise.rank();
    box.start[axis] = noise[axis] == 1 ? 0 : part.start[aligned];
    box.shape[axis] = noise[axis] == 1 ? 1 : part.shape[aligned];
  }
  return box;
}

}  // namespace samebits::detail
