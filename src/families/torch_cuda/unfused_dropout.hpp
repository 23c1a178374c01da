#pragma once

// The arithmetic of the dropouts that PyTorch builds from a Bernoulli fill and elementwise steps.

#include "core/element.hpp"
#include "families/torch_common/releases.hpp"

namespace samebits::detail::torch_cuda {

/// y = x times a factor, or times 0 if dropped, and then plus a shift. Each step rounds to the
/// dtype, in which these numbers are exact.
struct UnfusedSteps {
  double factor;
  double kept_shift = 0;
  double dropped_shift = 0;

  /// In-place and feature dropout, which have no shift. p is in (0, 1).
  static UnfusedSteps plain(const TorchRelease& release, DType dtype, double p) {
    const double rounded_once = round_to(dtype, 1 / (1 - p));
    if (dtype == DType::Float64) return {rounded_once};
    const double rounded_twice = round_to(dtype, 1 / static_cast<float>(1 - p));
    const bool once = rounded_once == rounded_twice || release.follows("rounds_reciprocal_once");
    return {once ? rounded_once : rounded_twice};
  }

  /// A dropped element goes to the value at which SELU saturates, before an affine correction.
  static UnfusedSteps alpha(DType dtype, double p) {
    constexpr double kSaturation = 1.7580993408473766;
    const double gain = 1 / std::sqrt((kSaturation * kSaturation * p + 1) * (1 - p));
    const DType arithmetic = dtype == DType::Float64 ? dtype : DType::Float32;
    const double lift = round_to(arithmetic, kSaturation * gain * p);
    return {round_to(dtype, gain), round_to(dtype, lift),
            round_to(dtype, lift - round_to(dtype, kSaturation * gain))};
  }
};

}  // namespace samebits::detail::torch_cuda
