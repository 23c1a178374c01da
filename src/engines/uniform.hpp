#pragma once

// Words to uniform numbers in (0, 1], as cuRAND makes them.

#include "core/portable.hpp"

namespace samebits::detail {

/// It is exactly 1 for the top 128 words.
SAMEBITS_HD float uniform32(uint32_t word) {
  return std::fma(static_cast<float>(word), 0x1p-32F, 0x1p-33F);
}

SAMEBITS_HD double join53(uint32_t a, uint32_t b) {
  return static_cast<double>(a ^ (uint64_t{b} << 21));
}

SAMEBITS_HD double uniform64(uint32_t a, uint32_t b) {
  return std::fma(join53(a, b), 0x1p-53, 0x1p-54);
}

/// The first word in [low, high) that passes a test which never turns false again, or high.
template <class Test>
int64_t first_word(const Test& test, int64_t low = 0, int64_t high = int64_t{1} << 32) {
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (test(static_cast<uint32_t>(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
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

}  // namespace samebits::detail
