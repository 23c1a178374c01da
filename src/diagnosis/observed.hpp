#pragma once

// The values that identify was given, and how well a draw explains them.

#include <array>
#include <cmath>
#include <optional>
#include <span>

#include "core/element.hpp"
#include "core/index_map.hpp"
#include "samebits/tensor.hpp"

namespace samebits::detail::diagnosis {

enum class Function : uint8_t { Randn, Rand };
inline constexpr std::array kFunctions = {Function::Randn, Function::Rand};
constexpr std::string_view name_of(Function function) {
  return function == Function::Randn ? "randn" : "rand";
}

/// The dtypes of the draws that can be identified.
inline constexpr std::array kDrawnDTypes = {DType::Float16, DType::BFloat16, DType::Float32};

/// What is known of how the values were rounded for printing.
struct Printing {
  /// The digits after the point that all values have. None for values that were not printed.
  std::optional<int> decimals{};
  /// The digits after the point of each value, if they were read from text. See Printed::decimals.
  std::span<const int16_t> each{};
};

/// How a draw compares with the values.
struct Fit {
  /// The first position that is not near, or the number of values.
  int64_t near_until = 0;
  /// Before that position: whether every bit or printed digit agrees, and the largest difference.
  bool exact = true;
  double error = 0;
};

class Observed {
 public:
  /// A scan looks only at the head, which is this many of the first values.
  static constexpr int kHead = 8;

  /// `values` are on the CPU. The draw is in `dtype`, and they may be wider.
  Observed(const Tensor& values, DType dtype, const Printing& printing = {});

  int64_t size() const { return values_.size(); }
  int head() const { return static_cast<int>(std::min<int64_t>(size(), kHead)); }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return values_.shape(); }
  double operator[](int64_t i) const { return load_double(elements_.at(i), elements_.dtype); }

  /// How far a draw may lie from a value: its printing, its dtype, and an emulator's rounding.
  double tolerance(double value) const;
  bool is_near(int64_t i, double drawn) const {
    return std::fabs(drawn - (*this)[i]) <= tolerance((*this)[i]);
  }
  /// Compares the first `count` values with those of a draw.
  Fit fit(const Tensor& drawn, int64_t count) const;

  /// Whether all values lie in the function's range.
  bool may_be(Function function) const { return in_range_[static_cast<size_t>(function)]; }
  /// Minus log2 of the chance that an unrelated draw comes within `error` of every value.
  double evidence(Function function, double error = 0) const;

 private:
  /// Half the distance between the values that a draw can have near this one.
  double half_step(double value) const;
  /// Whether printing `drawn` could have given value i.
  bool prints_as(int64_t i, double drawn) const;

  Tensor values_;
  Elements elements_;
  DType dtype_;
  std::span<const int16_t> decimals_;
  /// Half the last printed digit, or 0.
  double half_digit_;
  std::array<bool, kFunctions.size()> in_range_{true, true};
};

}  // namespace samebits::detail::diagnosis
