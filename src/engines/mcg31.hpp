#pragma once

// MCG31m1, the multiplicative generator that Intel's Vector Statistics notes describe.

#include <cstdint>

namespace samebits::detail {

struct Mcg31 {
  static constexpr uint32_t kModulus = 0x7FFFFFFF;
  static constexpr uint32_t kMultiplier = 1132489760;

  uint32_t x;

  static constexpr Mcg31 seeded(uint32_t seed) {
    return {seed % kModulus == 0 ? 1 : seed % kModulus};
  }

  static constexpr uint32_t product(uint32_t a, uint32_t b) {
    const uint64_t wide = uint64_t{a} * b;
    const auto folded = static_cast<uint32_t>((wide & kModulus) + (wide >> 31));
    return folded >= kModulus ? folded - kModulus : folded;
  }

  constexpr Mcg31 after(uint64_t steps) const {
    uint32_t result = x;
    for (uint32_t power = kMultiplier; steps > 0; steps /= 2, power = product(power, power)) {
      if (steps % 2 == 1) result = product(result, power);
    }
    return {result};
  }
};

}  // namespace samebits::detail
