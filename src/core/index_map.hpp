#pragma once

#include <algorithm>

#include "core/portable.hpp"
#include "core/shapes.hpp"

namespace samebits::detail {

/// Takes a row-major position in a box to base + the sum of coordinate * stride: a byte of a
/// tensor, an element of the whole that a region is cut from, or a bit of a broadcast mask.
struct IndexMap {
  int64_t base = 0;
  /// The number of axes, at least 1. Axes that step evenly into each other are merged.
  int rank = 0;
  int64_t sizes[kMaxRank];
  int64_t strides[kMaxRank];

  static IndexMap of(const Shape& shape, const Shape& strides, int64_t base = 0);
  /// Maps a box to the elements of a whole that has these strides.
  static IndexMap of(const Box& box, const Shape& strides);
  /// Maps a tensor's positions to bytes from tensor.data().
  static IndexMap of(const Tensor& tensor) { return of(tensor.shape(), tensor.byte_strides()); }

  SAMEBITS_HD int64_t run_length() const { return sizes[rank - 1]; }
  SAMEBITS_HD int64_t run_stride() const { return strides[rank - 1]; }
  /// Whether position i goes to base + i.
  SAMEBITS_HD bool is_one_run() const { return rank == 1 && (strides[0] == 1 || sizes[0] == 1); }

  SAMEBITS_HD int64_t at(int64_t position) const {
    int64_t result = base;
    for (int axis = rank - 1; axis > 0; --axis) {
      result += position % sizes[axis] * strides[axis];
      position /= sizes[axis];
    }
    return result + position * strides[0];
  }

  /// Cuts positions begin to begin + count into runs along the last axis, and calls
  /// f(what the run's first position maps to, positions before the run, the run's length).
  template <class F>
  void for_each_run(int64_t begin, int64_t count, const F& f) const {
    if (rank == 1) return f(base + begin * strides[0], int64_t{0}, count);
    const int last = rank - 1;
    int64_t coordinates[kMaxRank];
    int64_t row = base;
    int64_t column = begin % sizes[last];
    begin /= sizes[last];
    for (int axis = last - 1; axis >= 0; --axis) {
      coordinates[axis] = begin % sizes[axis];
      begin /= sizes[axis];
      row += coordinates[axis] * strides[axis];
    }
    for (int64_t done = 0; done < count; column = 0) {
      const int64_t length = std::min(sizes[last] - column, count - done);
      f(row + column * strides[last], done, length);
      done += length;
      for (int axis = last - 1; axis >= 0; --axis) {
        if (++coordinates[axis] < sizes[axis]) {
          row += strides[axis];
          break;
        }
        coordinates[axis] = 0;
        row -= (sizes[axis] - 1) * strides[axis];
      }
    }
  }
};

/// A tensor's elements by row-major position, in a form that a device can take.
struct Elements {
  uint8_t* data = nullptr;
  IndexMap bytes;
  DType dtype{};

  static Elements of(const Tensor& tensor) {
    return {static_cast<uint8_t*>(tensor.data()), IndexMap::of(tensor), tensor.dtype()};
  }
  SAMEBITS_HD uint8_t* at(int64_t position) const { return data + bytes.at(position); }
};

}  // namespace samebits::detail
