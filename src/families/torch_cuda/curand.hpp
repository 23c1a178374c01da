#pragma once

// How cuRAND counts Philox's words, and turns them into uniform numbers in (0, 1].

#include "engines/philox.hpp"

namespace samebits::detail::torch_cuda {

/// Where a kernel starts to draw. The offset counts words per thread.
struct Cursor {
  uint64_t seed;
  uint64_t offset;

  SAMEBITS_HD uint64_t block(int64_t call) const { return offset / 4 + call; }

  /// The four words of a thread's call. They straddle two blocks unless 4 divides the offset.
  SAMEBITS_HD Words draw(int64_t thread, int64_t call) const {
    const Words a = philox(seed, thread, block(call));
    if (offset % 4 == 0) return a;
    const Words b = philox(seed, thread, block(call) + 1);
    if (offset % 4 == 1) return {a.w1, a.w2, a.w3, b.w0};
    if (offset % 4 == 2) return {a.w2, a.w3, b.w0, b.w1};
    return {a.w3, b.w0, b.w1, b.w2};
  }
};

/// curand_uniform's number for a word. It is exactly 1 for the top 128 words.
SAMEBITS_HD float uniform32(uint32_t word) {
  return std::fma(static_cast<float>(word), 0x1p-32F, 0x1p-33F);
}

SAMEBITS_HD double join53(uint32_t a, uint32_t b) {
  return static_cast<double>(a ^ (uint64_t{b} << 21));
}

SAMEBITS_HD double uniform64(uint32_t a, uint32_t b) {
  return std::fma(join53(a, b), 0x1p-53, 0x1p-54);
}

/// For p in [0, 1]: uniform32(word) < p exactly when word < word_threshold(p).
inline uint32_t word_threshold(double p) {
  // uniform32 rounds twice, each time by at most 128 words.
  constexpr int64_t kSlack = 512;
  const auto guess = static_cast<int64_t>(p * 0x1p32);
  const int64_t low = guess > kSlack ? guess - kSlack : 0;
  const int64_t high = guess + kSlack < UINT32_MAX ? guess + kSlack : UINT32_MAX;
  return static_cast<uint32_t>(
      first_word([p](uint32_t w) { return uniform32(w) >= p; }, low, high));
}

}  // namespace samebits::detail::torch_cuda
