#pragma once

#include "families/torch_cuda/distributions/normal.hpp"
#include "families/torch_cuda/distributions/sampler.hpp"

namespace samebits::detail::torch_cuda {

/// Marsaglia and Tsang's method, for a concentration of at least 1.
struct Gamma : Sampler {
  static constexpr std::array kNames = {"concentration"};
  static constexpr uint64_t kIncrement = 12;
  static constexpr float kThird = 0x1.555556p-2F;
  static constexpr float kSqueeze = -0x1.0f27bcp-5F;
  /// How far the last bits of two float64 logarithms can move the second test, as a share of the
  /// sizes of its terms.
  static constexpr double kDoubt = 0x1p-50;

  static Gamma of(Call& call, const TorchRelease& /*release*/, const Tensor& concentration) {
    call.input("concentration", concentration, kFloats);
    const DType dtype = concentration.dtype();
    const std::string found = call.first_outside(concentration, 1, largest_float(dtype));
    if (!found.empty()) {
      check_non_negative(call, "concentration", concentration);
      fail_unsupported(
          "concentration must be at least 1, got ", found, ". Below that CUDA calls a ",
          "power function that is not reproduced; draw those on the CPU, in the original too");
    }
    return {{.dtype = dtype, .may_doubt = dtype == DType::Float64}};
  }

  /// The dtype's smallest normal number, below which no gamma lies.
  SAMEBITS_HD double least() const {
    return dtype == DType::Float64 ? DBL_MIN : dtype == DType::Float16 ? 0x1p-14 : FLT_MIN;
  }

  SAMEBITS_HD double value(WordReader& words, double concentration) const {
    const double gamma = dtype == DType::Float64 ? draw(words, concentration)
                                                 : draw(words, static_cast<float>(concentration));
    return gamma < least() ? least() : gamma;
  }

 private:
  /// Below float32's normal range, any number this far down decides the test alike.
  static SAMEBITS_HD float log_of(float x) {
    return x >= FLT_MIN ? log32(x) : x > 0 ? -88.0F : -INFINITY;
  }
  static SAMEBITS_HD double log_of(double x) { return x > 0 ? log64(x) : -INFINITY; }

  /// The normal and uniform numbers are those of float32, also in float64.
  template <class Real>
  static SAMEBITS_HD Real draw(WordReader& words, Real concentration) {
    const Real d = concentration - kThird;
    const Real c = 1 / std::sqrt(9 * d);
    Words pair{};
    for (int lane = 0;; lane ^= 1) {
      if (lane == 0) pair = {words.next(), words.next(), 0, 0};
      const Real x = standard_normal32(pair, lane);
      const Real y = std::fma(x, c, Real{1});
      if (y <= 0) continue;
      const Real v = y * y * y;
      const Real u = Real{1} - uniform32(words.next());
      const Real s = x * x;
      if (u < std::fma(s * kSqueeze, s, Real{1})) return d * v;
      const Real log_u = log_of(u);
      const Real log_v = log_of(v);
      const Real gap = (1 - v) + log_v;
      const Real limit = std::fma(s, Real{0.5}, d * gap);
      if constexpr (sizeof(Real) == 8) {
        const Real sizes = d * (std::fabs(log_v) + std::fabs(gap)) + (s - log_u);
        if (std::fabs(limit - log_u) < sizes * kDoubt) return NAN;
      }
      if (log_u < limit) return d * v;
    }
  }
};

}  // namespace samebits::detail::torch_cuda
