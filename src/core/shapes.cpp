#include "core/shapes.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace samebits {

Shape::Shape(std::span<const int64_t> sizes) {
  if (sizes.size() > kMaxRank) {
    detail::fail_value("a shape may have at most ", kMaxRank, " axes, got ", sizes.size());
  }
  std::copy(sizes.begin(), sizes.end(), sizes_.begin());
  rank_ = static_cast<int>(sizes.size());
}

void Shape::push_back(int64_t size) {
  if (rank_ == kMaxRank) detail::fail_value("a shape may have at most ", kMaxRank, " axes");
  (*this)[rank_++] = size;
}

int64_t Shape::count() const {
  // Like NumPy, refuse an overflow even beside a zero: the strides would overflow too.
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : *this) {
    if (size < 0) detail::fail_value("shape must have no negative size, got ", *this);
    empty = empty || size == 0;
    if (size > 0 && __builtin_mul_overflow(product, size, &product)) {
      detail::fail_value("shape ", *this, " is too large: its element count overflows 64 bits");
    }
  }
  return empty ? 0 : product;
}

std::string to_string(const Shape& shape) {
  std::string text = "[";
  for (const int64_t size : shape) text += detail::concat(text.size() > 1 ? ", " : "", size);
  return text + "]";
}

namespace detail {

int64_t checked_bytes(const Shape& shape, DType dtype) {
  const int64_t count = shape.count();
  int64_t extent = item_size(dtype);
  for (const int64_t size : shape) {
    if (size > 0 && __builtin_mul_overflow(extent, size, &extent)) {
      fail_value("shape ", shape, " is too large: its size in bytes overflows 64 bits");
    }
  }
  return count * item_size(dtype);
}

Shape dense_strides(const Shape& shape, int64_t step) {
  Shape strides = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = step;
    step *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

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

std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  if (a.rank() < b.rank()) return broadcast(b, a);
  Shape result = a;
  for (int axis = 0; axis < b.rank(); ++axis) {
    int64_t& size = result[axis + a.rank() - b.rank()];
    const int64_t other = b[axis];
    if (size == 1 || (size < 0 && other != 1)) {
      size = other;
    } else if (other != size && other != 1 && other >= 0) {
      return std::nullopt;
    }
  }
  return result;
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  if (from.rank() > to.rank()) return false;
  for (int axis = 0; axis < from.rank(); ++axis) {
    const int64_t target = to[axis + to.rank() - from.rank()];
    if (from[axis] != target && from[axis] != 1 && from[axis] >= 0 && target >= 0) return false;
  }
  return true;
}

Shape broadcast_strides(const Shape& from, const Shape& strides, int rank) {
  Shape result;
  for (int axis = from.rank() - rank; axis < from.rank(); ++axis) {
    result.push_back(axis < 0 || from[axis] == 1 ? 0 : strides[axis]);
  }
  return result;
}

Tensor expand(const Tensor& tensor, const Shape& shape) {
  const Shape strides = broadcast_strides(tensor.shape(), tensor.byte_strides(), shape.rank());
  return {tensor.data(), tensor.dtype(), shape, strides, tensor.device(), tensor.owner()};
}

Box resolve(const Region& region, const Shape& whole) {
  if (region.size() > static_cast<size_t>(whole.rank())) {
    fail_value("region has ", region.size(), " slices, but the shape is ", whole);
  }
  Box box{whole, whole};
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const Slice slice = static_cast<size_t>(axis) < region.size() ? region[axis] : Slice{};
    const int64_t size = whole[axis];
    const auto clamped = [size](int64_t i) {
      return std::clamp<int64_t>(i < 0 ? i + size : i, 0, size);
    };
    box.start[axis] = clamped(slice.start);
    box.shape[axis] = std::max<int64_t>(clamped(slice.stop) - box.start[axis], 0);
  }
  return box;
}

}  // namespace detail
}  // namespace samebits
