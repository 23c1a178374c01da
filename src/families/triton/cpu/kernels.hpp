#pragma once

// The innermost loops, under the rules of simd/kernels.hpp. A count is at most simd::kTile.

#include "families/triton/tasks.hpp"
#include "simd/kernels.hpp"

namespace samebits::detail::triton {

/// A tile of 64-bit numbers. A kernel may read beyond its count, to no effect.
struct alignas(64) SplitTile {
  uint32_t low[simd::kTile]{};
  uint32_t high[simd::kTile]{};

  uint64_t operator[](int i) const { return uint64_t{high[i]} << 32 | low[i]; }
  void set(int i, uint64_t number) {
    low[i] = low_word(number);
    high[i] = high_word(number);
  }
};

using Outputs = std::array<uint8_t*, kMostResults>;

struct Kernels {
  /// Number i is first + i * step.
  void (*count_from)(uint64_t first, uint64_t step, int count, SplitTile& out);
  /// The plan's results for each counter.
  void (*draw)(const Plan& plan, const SplitTile& counters, int count, const Outputs& out);
  /// Words 0 and 1 of a Philox block under each seed. Each output must have room for a tile.
  void (*words_by_seed)(const SplitTile& seeds, const SplitTile& blocks, uint32_t thread, int count,
                        uint32_t* word0, uint32_t* word1);
  /// The first result of a uniform or a normal, from those two words.
  void (*from_words)(Distribution distribution, const uint32_t* word0, const uint32_t* word1,
                     int count, float* out);
  /// The square-root unit, so that tests can try its vector form on every input.
  void (*roots)(const float* x, int count, float* out);
};

const Kernels& scalar_kernels();
const Kernels& kernels(simd::Target target = simd::current_target());

}  // namespace samebits::detail::triton
