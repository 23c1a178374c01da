#pragma once

// Alea, the generator of TensorFlow.js: multiply-with-carry with lag 3, in base B = 2^32.
//
// With A the multiplier, a state is the number Z = carry + A * (x0 + x1 B + x2 B^2), and a step
// divides Z by B modulo M = A B^3 - 1. So any number of steps is one modular product.

#include <string_view>

#include "core/portable.hpp"

namespace samebits::detail {

inline constexpr uint32_t kAleaMultiplier = 2091639;

struct Alea {
  uint32_t x0, x1, x2, carry;

  SAMEBITS_HD uint32_t next() {
    const uint64_t t = uint64_t{kAleaMultiplier} * x0 + carry;
    *this = {x1, x2, static_cast<uint32_t>(t), static_cast<uint32_t>(t >> 32)};
    return x2;
  }
};

/// a * b / B^4 modulo M. M is -1 modulo B, so Montgomery's reduction needs no inverse.
SAMEBITS_HD Uint128 alea_product(Uint128 a, Uint128 b) {
  Uint128 sum = 0;
  for (int digit = 0; digit < 4; ++digit, a >>= 32) {
    const Uint128 factor = static_cast<uint32_t>(a);
    const Uint128 low = sum + factor * static_cast<uint64_t>(b);
    const uint64_t folded = uint64_t{kAleaMultiplier} * static_cast<uint32_t>(low);
    sum = (low >> 32) + (factor * static_cast<uint64_t>(b >> 64) << 32) + (Uint128{folded} << 64);
  }
  const Uint128 modulus = (Uint128{kAleaMultiplier} << 96) - 1;
  return sum >= modulus ? sum - modulus : sum;
}

/// A number of steps, ready to be taken at once.
class AleaJump {
 public:
  SAMEBITS_HD explicit AleaJump(int64_t steps) {
    for (Uint128 power = Uint128{1} << 96; steps > 0; steps /= 2) {
      if (steps % 2 == 1) factor_ = alea_product(factor_, power);
      power = alea_product(power, power);
    }
  }

  SAMEBITS_HD Alea from(const Alea& state) const {
    const Uint128 digits = Uint128{state.x2} << 64 | Uint128{state.x1} << 32 | state.x0;
    const Uint128 z = alea_product(digits * kAleaMultiplier + state.carry, factor_);
    // Long division by A, a digit at a time.
    auto rest = static_cast<uint64_t>(z >> 96);
    uint32_t x[3];
    SAMEBITS_UNROLL
    for (int digit = 2; digit >= 0; --digit) {
      rest = rest << 32 | static_cast<uint32_t>(z >> (32 * digit));
      x[digit] = static_cast<uint32_t>(rest / kAleaMultiplier);
      rest %= kAleaMultiplier;
    }
    return {x[0], x[1], x[2], static_cast<uint32_t>(rest)};
  }

 private:
  /// B^(4 - steps) modulo M.
  Uint128 factor_ = ~Uint128{0} % ((Uint128{kAleaMultiplier} << 96) - 1) + 1;
};

/// The state for a seed's UTF-16 text, by the Mash hash.
Alea seed_alea(std::u16string_view text);

}  // namespace samebits::detail
