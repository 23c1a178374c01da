#pragma once

// This family's innermost loops, under the rules of simd/kernels.hpp.

#include "families/torch_cpu/distributions.hpp"
#include "simd/kernels.hpp"

namespace samebits::detail::torch_cpu {

/// The Mersenne Twister's first words, not yet tempered, for many seeds.
struct FirstWords {
  static constexpr int kRows = 9;
  alignas(64) uint32_t row[kRows][simd::kTile];
};

struct Kernels {
  /// Appends `count` words to the 624 at `x`, which is aligned.
  void (*twist)(uint32_t* x, int count);
  /// The first words under each of `count` seeds, which are `step` apart.
  void (*first_twisted)(uint32_t seed, uint32_t step, int count, FirstWords& out);
  void (*transform)(const AnyDistribution& distribution, RawWords draws, int count, uint8_t* out);
  /// A Bernoulli's elements as packed bits.
  void (*hit_bits)(const uint32_t* raw, int count, uint64_t threshold, uint8_t* bits);
};

const Kernels& scalar_kernels();
const Kernels& kernels(simd::Target target = simd::current_target());

}  // namespace samebits::detail::torch_cpu
