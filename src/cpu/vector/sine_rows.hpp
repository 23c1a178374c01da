#pragma once

// The sine table, arranged so that one 16-byte load serves the sine and the cosine of a phase.

#include <array>

#include "streams/sine.hpp"

namespace samebits::detail::cpu {

struct alignas(16) SineRow {
  /// The constant, with the result's sign as its top bit; then slope and curvature, 16 bits each.
  /// The sine's two words come before the cosine's.
  uint32_t word[4];
};

/// Indexed by a phase's quadrant and segment. The last row is for a whole turn.
inline constexpr std::array<SineRow, 257> kSineRows = [] {
  std::array<SineRow, 257> rows{};
  for (uint32_t row = 0; row < rows.size(); ++row) {
    for (uint32_t cosine = 0; cosine < 2; ++cosine) {
      const uint32_t quadrant = (row / 64 + cosine) % 4;
      const SineSegment& segment = kSineSegments[(quadrant % 2 == 0 ? row : ~row) % 64];
      rows[row].word[2 * cosine] = segment.constant | (quadrant / 2) << 31;
      rows[row].word[2 * cosine + 1] = segment.slope | segment.curvature << 16;
    }
  }
  return rows;
}();

}  // namespace samebits::detail::cpu
