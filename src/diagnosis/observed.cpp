#include "diagnosis/observed.hpp"

#include "core/copy.hpp"
#include "cpu/blocks.hpp"

namespace samebits::detail::diagnosis {
namespace {

/// Emulators' functions are within 1e-5 of the GPU's, but a radius near 0 magnifies that.
constexpr double kEmulatorError = 5e-4;
/// No float32 normal of either stream is larger.
constexpr double kLargestNormal = 7;

template <class F>
void for_each_value(const Elements& elements, int64_t count, const F& f) {
  cpu::for_each_block(0, count, cpu::kTile, [&](int64_t begin, int length) {
    double values[cpu::kTile];
    gather_doubles(elements, begin, length, values);
    f(begin, std::span(values, length));
  });
}

}  // namespace

Observed::Observed(const Tensor& values, DType dtype, std::optional<int> decimals)
    : values_(values),
      elements_(Elements::of(values)),
      dtype_(dtype),
      half_digit_(decimals ? 0.5 * std::pow(10.0, -*decimals) : 0) {
  for_each_value(elements_, size(), [&](int64_t /*begin*/, std::span<double> block) {
    for (const double value : block) {
      possible_[0] = possible_[0] && std::fabs(value) <= kLargestNormal;
      possible_[1] = possible_[1] && value >= 0 && value <= 1;
    }
  });
}

double Observed::half_step(double value) const {
  // The uniform numbers themselves lie no closer than 2^-24 on the CPU.
  const double size = std::max(std::fabs(value), dtype_ == DType::Float32 ? 0.5 : 0x1p-4);
  return std::ldexp(1.0, std::ilogb(size) - float_digits(dtype_));
}

double Observed::tolerance(double value) const {
  return half_digit_ + 2 * half_step(value) + kEmulatorError;
}

Fit Observed::fit(const Tensor& drawn, int64_t count) const {
  Fit fit{count};
  const Elements theirs = Elements::of(drawn);
  for_each_value(elements_, count, [&](int64_t begin, std::span<double> block) {
    if (fit.near_until < count) return;
    double candidates[cpu::kTile];
    gather_doubles(theirs, begin, std::ssize(block), candidates);
    for (size_t i = 0; i < block.size(); ++i) {
      const double error = std::fabs(candidates[i] - block[i]);
      if (error == 0) continue;
      if (error > kEmulatorError && error > tolerance(block[i])) {
        fit.near_until = begin + static_cast<int64_t>(i);
        return;
      }
      fit.error = std::max(fit.error, error);
      fit.exact = fit.exact && (error <= half_digit_ * (1 + 1e-9) ||
                                round_to(dtype_, block[i]) == candidates[i]);
    }
  });
  return fit;
}

double Observed::evidence(Function function, double error) const {
  constexpr int64_t kPlenty = 1000;
  double bits = 0;
  for (int64_t i = 0; i < std::min(size(), kPlenty); ++i) {
    const double width = 2 * std::max({half_digit_, half_step((*this)[i]), error});
    // The normal density is taken at its peak, so that no value counts for more than its digits.
    bits -= std::log2(std::min(1.0, width * (function == Function::Randn ? 0.4 : 1)));
  }
  return bits;
}

}  // namespace samebits::detail::diagnosis
