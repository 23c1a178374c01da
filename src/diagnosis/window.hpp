#pragma once

#include "diagnosis/observed.hpp"
#include "simd/kernels.hpp"

namespace samebits::detail::diagnosis {

/// The floats that are near one observed value. A scan tries that value first, on a tile of draws.
struct Window {
  float low;
  float high;

  static Window around(const Observed& observed, int64_t i) {
    const double reach = observed.tolerance(observed[i]);
    return {static_cast<float>(observed[i] - reach), static_cast<float>(observed[i] + reach)};
  }

  /// Calls f with the index of each of the first `count` floats that is inside.
  template <class F>
  void for_each_inside(const simd::Kernels& kernels, const float* x, int count, const F& f) const {
    uint16_t indices[2 * simd::kTile];
    const int found = kernels.find_within(x, simd::padded(count), low, high, indices);
    for (int i = 0; i < found && indices[i] < count; ++i) f(indices[i]);
  }
};

}  // namespace samebits::detail::diagnosis
