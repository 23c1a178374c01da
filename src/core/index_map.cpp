#include "core/index_map.hpp"

namespace samebits::detail {

IndexMap IndexMap::of(const Shape& shape, const Shape& strides, int64_t base) {
  IndexMap map;
  map.base = base;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    const int last = map.rank - 1;
    int64_t span = 0;
    if (last >= 0 && !__builtin_mul_overflow(shape[axis], strides[axis], &span) &&
        map.strides[last] == span) {
      map.sizes[last] *= shape[axis];
      map.strides[last] = strides[axis];
    } else {
      map.sizes[map.rank] = shape[axis];
      map.strides[map.rank++] = strides[axis];
    }
  }
  if (map.rank == 0) {
    map.sizes[0] = 1;
    map.strides[map.rank++] = 1;
  }
  return map;
}

IndexMap IndexMap::of(const Box& box, const Shape& strides) {
  int64_t base = 0;
  if (box.shape.count() > 0) {
    for (int axis = 0; axis < strides.rank(); ++axis) base += box.start[axis] * strides[axis];
  }
  return of(box.shape, strides, base);
}

}  // namespace samebits::detail
