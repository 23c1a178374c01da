#pragma once

// The definition of each value that Triton draws.

#include <array>

#include "core/element.hpp"
#include "engines/philox.hpp"
#include "math/log.hpp"
#include "math/sqrt_unit.hpp"

namespace samebits::detail::triton {

enum class Distribution : uint8_t { Integer, Uniform, Normal };

/// The results of a 4x function. The plain function gives the first of them.
inline constexpr int kMostResults = 4;

inline constexpr std::array kOffsetTypes = {DType::Int8,   DType::Int16, DType::Int32,
                                            DType::Int64,  DType::UInt8, DType::UInt16,
                                            DType::UInt32, DType::UInt64};

/// Philox's counter for an offset. A narrow one is extended to 32 bits, and no further.
SAMEBITS_HD uint64_t load_counter(const void* offset, DType dtype) {
  const auto value = static_cast<uint64_t>(load_integer(offset, dtype));
  return item_size(dtype) == 8 ? value : low_word(value);
}

inline constexpr float kUniformScale = 0x1.fffffep-32F;

SAMEBITS_HD float uniform_of(uint32_t word) {
  return static_cast<float>(word >> 31 == 0 ? word : ~word) * kUniformScale;
}

inline constexpr float kSmallestUniform = 1e-7F;
inline constexpr float kRadiansPerTurn = 0x1.921fb6p+2F;
inline constexpr float kQuadrantsPerRadian = 0x1.45f306p-1F;
/// The three add up to -pi / 2.
inline constexpr float kQuadrantHigh = -0x1.921fb4p+0F;
inline constexpr float kQuadrantMiddle = -0x1.4442d0p-24F;
inline constexpr float kQuadrantLow = -0x1.84698ap-48F;
using SineSeries = Polynomial<float, 0xB94D4153, 0x3C0885E4, 0xBE2AAAA8>;
using CosineSeries = Polynomial<float, 0x37CBAC00, 0xBAB607ED, 0x3D2AAABB, 0xBEFFFFFF, 0x3F800000>;

/// CUDA's sinf, or if `cosine` its cosf, for an angle from 0 to 2 pi. Eager PyTorch uses the sine
/// unit instead.
SAMEBITS_HD float polynomial_sine(float radians, bool cosine) {
  const float quadrants = std::rint(radians * kQuadrantsPerRadian);
  float t = std::fma(quadrants, kQuadrantHigh, radians);
  t = std::fma(quadrants, kQuadrantMiddle, t);
  t = std::fma(quadrants, kQuadrantLow, t);
  const float s = t * t;
  const int quadrant = static_cast<int>(quadrants) + (cosine ? 1 : 0);
  const float y = quadrant % 2 == 0 ? std::fma(horner(SineSeries{}, s), std::fma(s, t, 0.0F), t)
                                    : horner(CosineSeries{}, s);
  return (quadrant & 2) == 0 ? y : 0 - y;
}

/// One of the two normals that Box and Muller's method makes of two words.
SAMEBITS_HD float normal_of(uint32_t a, uint32_t b, bool cosine) {
  const float radius = sqrt_unit(-2 * log32(std::fmax(uniform_of(a), kSmallestUniform)));
  return radius * polynomial_sine(uniform_of(b) * kRadiansPerTurn, cosine);
}

/// The bits of one of the four results for an offset.
SAMEBITS_HD uint32_t value_of(Distribution distribution, const Words& words, int result) {
  if (distribution == Distribution::Integer) return words[result];
  if (distribution == Distribution::Uniform) return bit_cast<uint32_t>(uniform_of(words[result]));
  return bit_cast<uint32_t>(normal_of(words[result & 2], words[result | 1], result % 2 == 0));
}

}  // namespace samebits::detail::triton
