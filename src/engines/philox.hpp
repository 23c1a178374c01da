#pragma once

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).

#include "engines/words.hpp"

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

/// The four words for a counter, whose low half is `block` and whose high half is `thread`.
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

}  // namespace samebits::detail
