#pragma once

// The Mersenne Twister of Matsumoto and Nishimura, with the counters that PyTorch stores.

#include <array>
#include <cstdint>

namespace samebits::detail {

struct Mt19937 {
  static constexpr int kWords = 624;
  static constexpr int kMiddle = 397;
  static constexpr uint32_t kSeedFactor = 1812433253;
  static constexpr uint32_t kMatrix = 0x9908B0DF;
  static constexpr uint32_t kTemperB = 0x9D2C5680;
  static constexpr uint32_t kTemperC = 0xEFC60000;

  std::array<uint32_t, kWords> x;
  /// PyTorch's counters: left - 1 words remain before the next twist, from x[next] on.
  int left = 1;
  int next = 0;

  static constexpr uint32_t seed_step(uint32_t before, uint32_t index) {
    return kSeedFactor * (before ^ (before >> 30)) + index;
  }

  static constexpr Mt19937 seeded(uint32_t seed) {
    Mt19937 engine{{seed}};
    for (uint32_t j = 1; j < kWords; ++j) engine.x[j] = seed_step(engine.x[j - 1], j);
    return engine;
  }

  /// In the endless sequence, word n + kWords from words n, n + 1 and n + kMiddle.
  static constexpr uint32_t twisted(uint32_t first, uint32_t second, uint32_t middle) {
    const uint32_t y = (first & 0x80000000) | (second & 0x7FFFFFFF);
    return middle ^ (y >> 1) ^ ((y & 1) * kMatrix);
  }

  static constexpr uint32_t tempered(uint32_t y) {
    y ^= y >> 11;
    y ^= (y << 7) & kTemperB;
    y ^= (y << 15) & kTemperC;
    return y ^ (y >> 18);
  }
};

}  // namespace samebits::detail
