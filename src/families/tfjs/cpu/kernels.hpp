#pragma once

// This family's innermost loops, under the rules of simd/kernels.hpp.

#include "engines/alea.hpp"
#include "simd/kernels.hpp"

namespace samebits::detail::tfjs {

inline constexpr int kAleaLanes = 16;

struct Kernels {
  /// Whether each draw reaches the threshold: the packed bits of `steps` draws, a multiple of 64,
  /// for one state after the other.
  void (*alea_bits)(const std::array<Alea, kAleaLanes>& states, int steps, int64_t threshold,
                    uint8_t* bits);
};

const Kernels& scalar_kernels();
const Kernels& kernels(simd::Target target = simd::current_target());

}  // namespace samebits::detail::tfjs
