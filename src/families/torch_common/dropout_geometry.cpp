#include "families/torch_common/dropout_geometry.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace samebits::detail {

Box local_view(const Shape& x, const std::optional<Shape>& global_shape, const Region& region) {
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

Box noise_region(const Shape& noise, const Box& local) {
  Box box{noise, noise};
  for (int axis = 0; axis < noise.rank(); ++axis) {
    const int aligned = axis + local.shape.rank() - noise.rank();
    box.start[axis] = noise[axis] == 1 ? 0 : local.start[aligned];
    box.shape[axis] = noise[axis] == 1 ? 1 : local.shape[aligned];
  }
  return box;
}

}  // namespace samebits::detail
