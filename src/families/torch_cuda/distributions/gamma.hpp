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
    refuse_float64(dtype);
    return {{dtype}};
  }

  /// The dtype's smallest normal number, below which no gamma lies.
  SAMEBITS_HD double least() const {
    return dtype == DType::Float64 ? DBL_MIN : dtype == DType::Float16 ? 0x1p-14 : FLT_MIN;
  }

  SAMEBITS_HD double value(WordReader& words, double concentration) const {
    const float d = static_cast<float>(concentration) - kThird;
    const float c = 1 / std::sqrt(9 * d);
    // Below float32's normal range, any number this far down decides the test alike.
    const auto log = [](float x) { return x >= FLT_MIN ? log32(x) : x > 0 ? -88.0F : -INFINITY; };
    Words pair{};
    for (int lane = 0;; lane ^= 1) {
      if (lane == 0) pair = {words.next(), words.next(), 0, 0};
      const float x = standard_normal32(pair, lane);
      const float y = std::fma(x, c, 1.0F);
      if (y <= 0) continue;
      const float v = y * y * y;
      const float u = 1 - uniform32(words.next());
      const float s = x * x;
      if (u < std::fma(s * kSqueeze, s, 1.0F) || log(u) < std::fma(s, 0.5F, d * ((1 - v) + log(v))))
        return d * v < least() ? least() : d * v;
    }
  }
};

}  // namespace samebits::detail::torch_cuda
