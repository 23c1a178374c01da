#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "samebits/export.h"

namespace samebits {

inline constexpr int kMaxRank = 16;

/// One integer per axis: sizes, strides or an order of axes. It never allocates.
class SAMEBITS_API Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<int64_t> sizes) : Shape(std::span(sizes.begin(), sizes.size())) {}
  Shape(const std::vector<int64_t>& sizes) : Shape(std::span<const int64_t>(sizes)) {}
  explicit Shape(std::span<const int64_t> sizes);

  int rank() const { return rank_; }
  int64_t operator[](int axis) const { return sizes_[static_cast<size_t>(axis)]; }
  int64_t& operator[](int axis) { return sizes_[static_cast<size_t>(axis)]; }
  const int64_t* begin() const { return sizes_.data(); }
  const int64_t* end() const { return sizes_.data() + rank_; }
  /// Throws beyond kMaxRank axes.
  void push_back(int64_t size);
  /// The product of the sizes. Throws if one is negative or the product overflows.
  int64_t count() const;

  friend bool operator==(const Shape& a, const Shape& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<int64_t, kMaxRank> sizes_{};
  int rank_ = 0;
};

/// A shape as text, such as "[2, 3]".
SAMEBITS_API std::string to_string(const Shape& shape);

/// Positions start to stop - 1 of an axis. As in Python, negative ones count from the end and both
/// are clamped to the axis.
struct Slice {
  int64_t start = 0;
  int64_t stop = std::numeric_limits<int64_t>::max();
};

/// A box within a tensor: a slice for each leading axis. The other axes are taken whole.
using Region = std::vector<Slice>;

}  // namespace samebits
