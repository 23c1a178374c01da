#pragma once

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), keyed and counted as cuRAND does.

#include "core/portable.hpp"

namespace samebits::detail {

inline constexpr uint32_t kPhiloxMultiplier0 = 0xD2511F53;
inline constexpr uint32_t kPhiloxMultiplier1 = 0xCD9E8D57;
inline constexpr uint32_t kPhiloxKeyStep0 = 0x9E3779B9;
inline constexpr uint32_t kPhiloxKeyStep1 = 0xBB67AE85;
inline constexpr int kPhiloxRounds = 10;

struct Words {
  uint32_t w0, w1, w2, w3;

  SAMEBITS_HD uint32_t operator[](int i) const {
    return i < 2 ? (i == 0 ? w0 : w1) : (i == 2 ? w2 : w3);
  }
};

SAMEBITS_HD uint32_t low_word(uint64_t x) { return static_cast<uint32_t>(x); }
SAMEBITS_HD uint32_t high_word(uint64_t x) { return static_cast<uint32_t>(x >> 32); }

/// Block number `block` of the sequence that belongs to a GPU thread.
template <int Rounds = kPhiloxRounds>
SAMEBITS_HD Words philox(uint64_t seed, uint64_t thread, uint64_t block) {
  Words c{low_word(block), high_word(block), low_word(thread), high_word(thread)};
  uint32_t k0 = low_word(seed);
  uint32_t k1 = high_word(seed);
  SAMEBITS_UNROLL
  for (int round = 0; round < Rounds; ++round) {
    const uint64_t p = uint64_t{kPhiloxMultiplier0} * c.w0;
    const uint64_t q = uint64_t{kPhiloxMultiplier1} * c.w2;
    c = {high_word(q) ^ c.w1 ^ k0, low_word(q), high_word(p) ^ c.w3 ^ k1, low_word(p)};
    k0 += kPhiloxKeyStep0;
    k1 += kPhiloxKeyStep1;
  }
  return c;
}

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

}  // namespace samebits::detail
