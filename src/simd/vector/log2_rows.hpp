#pragma once

// The log2 table, arranged for arguments below 1, where the result's magnitude is the complement of
// the unit's sum.
//
// As for the sine, a row is centred on half a segment, so that one paired multiplication of 16-bit
// numbers gives both terms. The slope fits 16 signed bits only with 2^15 taken from it. That part
// and the exponent are together just the argument's bits times 8, in the constant's unit.

#include <array>

#include "math/units.hpp"

namespace samebits::detail::simd {

struct alignas(8) Log2Row {
  uint32_t constant;
  /// 2^15 minus the slope, and twice the curvature.
  int16_t slope, curvature;
};

/// Indexed by the third byte of a float, so each row is there twice.
inline constexpr std::array<Log2Row, 256> kLog2Rows = [] {
  std::array<Log2Row, 256> rows{};
  for (uint32_t byte = 0; byte < rows.size(); ++byte) {
    const uint32_t half = byte % 128;
    const UnitSegment& segment = kLog2Segments[half / 2];
    const uint32_t at_centre = segment.constant + segment.slope * 8 * (2 * (half % 2) + 1);
    const uint32_t centre_bits = (127U << 23) + (half << 16) + (1U << 15);
    rows[byte] = {8 * centre_bits - at_centre, static_cast<int16_t>((1 << 15) - segment.slope),
                  static_cast<int16_t>(2 * segment.curvature)};
  }
  return rows;
}();

}  // namespace samebits::detail::simd
