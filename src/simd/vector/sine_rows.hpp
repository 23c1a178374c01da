#pragma once

// The sine table, arranged so that one 16-byte load serves the sine and the cosine of a phase.
//
// A row covers half a segment and is centred on that half. The offset within it then fits 16 signed
// bits, like the squarer's output, and one paired multiplication gives both terms.

#include <array>

#include "math/sine.hpp"

namespace samebits::detail::simd {

inline constexpr int kSineRowBits = kSegmentBits - 1;

struct alignas(16) SineRow {
  /// The top bit of a constant is the result's sign.
  uint32_t sine_constant;
  /// 16 signed bits each: the slope, then minus the curvature.
  uint32_t sine_factors;
  uint32_t cosine_constant;
  /// Minus the curvature, then the slope.
  uint32_t cosine_factors;
};

/// Indexed by a phase's top bits. The last row is for a whole turn.
inline constexpr std::array<SineRow, 513> kSineRows = [] {
  constexpr uint32_t kPerQuadrant = kQuarterTurn >> kSineRowBits;
  struct Terms {
    uint32_t constant, slope, minus_curvature;
  };
  const auto terms = [](uint32_t row) {
    const uint32_t quadrant = row / kPerQuadrant % 4;
    const uint32_t half = (quadrant % 2 == 0 ? row : ~row) % kPerQuadrant;
    const SineSegment& segment = kSineSegments[half / 2];
    const uint32_t centre = (2 * (half % 2) + 1) << (kSineRowBits - 1);
    return Terms{(segment.constant + segment.slope * (centre >> 12)) | (quadrant / 2) << 31,
                 segment.slope, (0 - segment.curvature) & 0xFFFF};
  };
  std::array<SineRow, 513> rows{};
  for (uint32_t row = 0; row < rows.size(); ++row) {
    const Terms sine = terms(row);
    const Terms cosine = terms(row + kPerQuadrant);
    rows[row] = {sine.constant, sine.slope | sine.minus_curvature << 16, cosine.constant,
                 cosine.minus_curvature | cosine.slope << 16};
  }
  return rows;
}();

using SineColumn = std::array<uint32_t, 64>;

/// The rows for the first half of each segment of the first quadrant, to be held in registers.
struct alignas(64) SineColumns {
  SineColumn constants;
  SineColumn factors;
};

constexpr SineColumns sine_columns(uint32_t SineRow::*constant, uint32_t SineRow::*factors) {
  SineColumns columns{};
  for (size_t segment = 0; segment < columns.constants.size(); ++segment) {
    columns.constants[segment] = kSineRows[2 * segment].*constant;
    columns.factors[segment] = kSineRows[2 * segment].*factors;
  }
  return columns;
}

inline constexpr SineColumns kSineColumns =
    sine_columns(&SineRow::sine_constant, &SineRow::sine_factors);
inline constexpr SineColumns kCosineColumns =
    sine_columns(&SineRow::cosine_constant, &SineRow::cosine_factors);

}  // namespace samebits::detail::simd
