#pragma once

#include <optional>

#include "samebits/tensor.hpp"

namespace samebits::detail {

/// The bytes of a row-major tensor. Throws if a size is negative or the total overflows.
int64_t checked_bytes(const Shape& shape, DType dtype);

/// Row-major strides, in units of `step`.
Shape dense_strides(const Shape& shape, int64_t step = 1);

/// The strides of a dense tensor whose axes lie in memory in this order, slowest first.
Shape strides_in_order(const Shape& shape, const Shape& order);
/// The values of the axes, rearranged into `order` if there is one.
Shape permuted(const Shape& values, const std::optional<Shape>& order);

/// The common shape by NumPy's rule, if any. A negative size is unknown, and fits any other.
std::optional<Shape> broadcast(const Shape& a, const Shape& b);
bool broadcasts_to(const Shape& from, const Shape& to);

/// The strides with which a tensor of shape `from` is read as one of `rank` axes.
Shape broadcast_strides(const Shape& from, const Shape& strides, int rank);
/// A view of `tensor` as one of a shape that it broadcasts to.
Tensor expand(const Tensor& tensor, const Shape& shape);

/// A region with its bounds resolved.
struct Box {
  Shape start;
  Shape shape;
};
Box resolve(const Region& region, const Shape& whole);

}  // namespace samebits::detail
