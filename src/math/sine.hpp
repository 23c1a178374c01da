#pragma once

// The sine unit of NVIDIA GPUs from Volta on, and CUDA's float64 sincospi.

#include "math/polynomial.hpp"
#include "math/sine_table.hpp"

namespace samebits::detail {

inline constexpr float kTurnsPerRadian = 0x1.45f306p-3F;
/// A phase counts 2^25 steps to the turn: 2 bits of quadrant, 6 of segment and 17 within it.
inline constexpr uint32_t kQuarterTurn = 1U << 23;
inline constexpr int kSegmentBits = 17;

/// Rounds to float32, for x >= 0 in float32's normal range.
inline float round_toward_zero(double x) {
  constexpr uint64_t kBeyondFloat32 = (uint64_t{1} << 29) - 1;
  return static_cast<float>(bit_cast<double>(bit_cast<uint64_t>(x) & ~kBeyondFloat32));
}

/// About d * d / 2^19, for d below 2^17. The hardware drops the low bits of each partial product.
inline int64_t short_square(int64_t d) {
  int64_t square = 0;
  for (int bit = 0; bit < kSegmentBits; ++bit) square += ((d >> bit) & 1) * (d >> (18 - bit));
  return square >> 1;
}

inline uint32_t phase_of(float radians) {
  const float turns = round_toward_zero(static_cast<double>(radians) * kTurnsPerRadian);
  return static_cast<uint32_t>(turns * 0x1p25F);
}

inline float sine_of_phase(uint32_t phase) {
  const uint32_t quadrant = phase / kQuarterTurn % 4;
  const uint32_t folded = (quadrant % 2 == 0 ? phase : ~phase) % kQuarterTurn;
  const SineSegment& segment = kSineSegments[folded >> kSegmentBits];
  const int64_t d = folded % (1U << kSegmentBits);
  const int64_t sum =
      (int64_t{segment.constant} << 12) + segment.slope * d - segment.curvature * short_square(d);
  const float size = round_toward_zero(static_cast<double>(sum) * 0x1p-37);
  return quadrant < 2 ? size : -size;
}

/// sin.approx.f32, for an angle from 0 to 2 pi. Device code runs the instruction itself.
SAMEBITS_HD float sine32(float radians) {
#ifdef __CUDA_ARCH__
  return __sinf(radians);
#else
  return sine_of_phase(phase_of(radians));
#endif
}

SAMEBITS_HD float cosine32(float radians) {
#ifdef __CUDA_ARCH__
  return __cosf(radians);
#else
  return sine_of_phase(phase_of(radians) + kQuarterTurn);
#endif
}

using Cosine64Series = Polynomial<double, 0xBDA8FF8320FD8164, 0x3E21EEA7C1EF8528,
                                  0xBE927E4F8E06E6D9, 0x3EFA01A019DDBCE9, 0xBF56C16C16C15D47,
                                  0x3FA5555555555551, 0xBFE0000000000000, 0x3FF0000000000000>;
using Sine64Series =
    Polynomial<double, 0x3DE5DB65F9785EBA, 0xBE5AE5F12CB0D246, 0x3EC71DE369ACE392,
               0xBF2A01A019DB62A1, 0x3F81111111110818, 0xBFC5555555555554, uint64_t{0}>;
inline constexpr double kPiHigh = 0x1.921fb54442d18p+1;
inline constexpr double kPiLow = 0x1.1a62633145c07p-53;

/// sin(pi v), or cos(pi v) if `cosine`, for v from 0 to 2. A zero result is +0.
SAMEBITS_HD double sine_pi64(double v, bool cosine) {
  const double quarters = std::rint(2 * v);
  const double t = std::fma(-quarters, 0.5, v);
  const double x = std::fma(t, kPiHigh, t * kPiLow);
  const double s = x * x;
  const int quadrant = (static_cast<int>(quarters) + (cosine ? 1 : 0)) % 4;
  const double size =
      quadrant % 2 == 0 ? std::fma(horner(Sine64Series{}, s), x, x) : horner(Cosine64Series{}, s);
  return quadrant < 2 ? size : 0 - size;
}

}  // namespace samebits::detail
