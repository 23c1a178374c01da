#pragma once

// The values that identify was given, and how well a draw explains them.

#include <optional>
#include <vector>

#include "cpu/kernels.hpp"
#include "samebits/diagnosis.hpp"

namespace samebits::detail::diagnosis {

enum class Function : uint8_t { Randn, Rand };
inline constexpr std::array kFunctions = {Function::Randn, Function::Rand};
constexpr std::string_view name_of(Function function) {
  return function == Function::Randn ? "randn" : "rand";
}

/// How a draw compares with the values.
struct Fit {
  /// The first position that is not near, or the number of values.
  int64_t near_until = 0;
  /// These two are of the positions before it.
  bool exact = true;
  double error = 0;
};

class Observed {
 public:
  /// A scan looks at no more of the first values than this.
  static constexpr int kHead = 8;

  /// `values` are on the CPU. The draw is in `dtype`, and they may be wider.
  Observed(const Tensor& values, DType dtype, std::optional<int> decimals);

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
  /// For a draw of at least the first `count` values.
  Fit fit(const Tensor& drawn, int64_t count) const;

  bool may_be(Function function) const { return possible_[static_cast<size_t>(function)]; }
  /// Minus log2 of the chance that an unrelated draw comes within `error` of every value.
  double evidence(Function function, double error = 0) const;

 private:
  double half_step(double value) const;

  Tensor values_;
  Elements elements_;
  DType dtype_;
  /// Half the last printed digit, or 0.
  double half_digit_;
  std::array<bool, 2> possible_{true, true};
};

/// One value's window, which a scan tries first.
struct Window {
  float low;
  float high;

  static Window around(const Observed& observed, int64_t i) {
    const double reach = observed.tolerance(observed[i]);
    return {static_cast<float>(observed[i] - reach), static_cast<float>(observed[i] + reach)};
  }
  /// Calls f with each place of the first `count` that is inside.
  template <class F>
  void for_each_inside(const cpu::Kernels& kernels, const float* x, int count, const F& f) const {
    uint16_t places[2 * cpu::kTile];
    const int found = kernels.find_within(x, cpu::padded(count), low, high, places);
    for (int i = 0; i < found && places[i] < count; ++i) f(places[i]);
  }
};

}  // namespace samebits::detail::diagnosis
