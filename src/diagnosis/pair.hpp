#pragma once

// The two tensors that compare explains, and the ways in which their elements can agree.

#include <cmath>
#include <string>

#include "samebits/tensor.hpp"

namespace samebits::detail::diagnosis {

/// Why two tensors differ. The name is for Comparison::diagnosis.
struct Cause {
  std::string_view name;
  std::string explanation;
};

/// An element of any dtype. A double alone cannot hold every 64-bit integer.
struct Number {
  double nearest = 0;
  double remainder = 0;

  static Number at(const Tensor& contiguous, int64_t position);

  double distance_to(const Number& other) const {
    return std::fabs((nearest - other.nearest) + (remainder - other.remainder));
  }
  /// Any NaN is the same as any other, and 0 is not the same as -0.
  bool is_same(const Number& other) const {
    if (std::isnan(nearest)) return std::isnan(other.nearest);
    return nearest == other.nearest && remainder == other.remainder &&
           std::signbit(nearest) == std::signbit(other.nearest);
  }
};

/// Two contiguous CPU tensors of one size. An index i is into the first, and j into the second.
class Pair {
 public:
  /// This many random values in a row do not agree by chance.
  static constexpr int64_t kRun = 16;

  Pair(const Tensor& first, const Tensor& second);

  const Tensor& first() const { return first_; }
  const Tensor& second() const { return second_; }
  int64_t size() const { return first_.size(); }
  bool has_one_shape() const { return first_.shape() == second_.shape(); }
  bool has_floats() const { return usual_error_ > 0; }

  bool same(int64_t i, int64_t j) const {
    return Number::at(first_, i).is_same(Number::at(second_, j));
  }
  /// Whether two elements are within a few roundings of each other, as nearly all of two correct
  /// results are.
  bool very_near(int64_t i, int64_t j) const { return is_within(i, j, usual_error_); }
  /// Whether two elements are within the error that a correct result has now and then.
  bool near(int64_t i, int64_t j) const { return is_within(i, j, rare_error_); }
  /// Whether kRun elements from there on are near, and varied enough for that to be no accident.
  bool run_agrees(int64_t i, int64_t j) const;

  /// How many elements at the start are near.
  int64_t common_start() const;
  /// "equal up to index N", or weaker words if some before it are only close.
  std::string equal_up_to(int64_t end) const;

 private:
  bool is_within(int64_t i, int64_t j, double relative_error) const;

  const Tensor& first_;
  const Tensor& second_;
  /// The relative errors that very_near and near allow. They are 0 unless both tensors are of
  /// floats.
  double usual_error_ = 0;
  double rare_error_ = 0;
  double typical_size_ = 0;
};

/// A shape as Python writes it, such as "(4,)".
std::string python_tuple(const Shape& shape);

}  // namespace samebits::detail::diagnosis
