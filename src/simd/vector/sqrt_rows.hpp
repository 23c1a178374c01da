#pragma once

// The square root's table, arranged for vectors.
//
// As for the sine, a row is centred on half a segment, so that one paired multiplication of 16-bit
// numbers gives both terms. The slope fits 16 signed bits only with 2^16 taken from it. That part
// and half of the exponent are together just the argument's bits times 2, in the constant's unit.

#include <array>

#include "math/sqrt_unit.hpp"

namespace samebits::detail::simd {

struct alignas(8) SqrtRow {
  uint32_t constant;
  /// The slope minus 2^16, and minus twice the curvature.
  int16_t slope, curvature;
};

/// Indexed by the third byte of a float, whose top bit is the lowest of the biased exponent.
inline constexpr std::array<SqrtRow, 256> kSqrtRows = [] {
  std::array<SqrtRow, 256> rows{};
  for (int byte = 0; byte < 256; ++byte) {
    const SqrtSegment& segment = kSqrtSegments[(byte / 2) ^ 64];
    const int32_t at_centre = segment.constant + segment.slope * (2 * (byte % 2) + 1);
    const int32_t centre_bits = (byte << 16) + (1 << 15);
    // The significand's leading bit is kept only where the exponent needs 1 more.
    const int32_t leading = byte < 128 ? 1 << 25 : 0;
    rows[byte] = {static_cast<uint32_t>(at_centre - leading - 2 * centre_bits),
                  static_cast<int16_t>(segment.slope - (1 << 16)),
                  static_cast<int16_t>(-2 * segment.curvature)};
  }
  return rows;
}();

/// Every second row, as two columns. The row after it adds twice its `slope` to the constant.
struct alignas(64) SqrtColumns {
  std::array<uint32_t, 128> constants, factors;
};

inline constexpr SqrtColumns kSqrtColumns = [] {
  SqrtColumns columns{};
  for (size_t i = 0; i < columns.constants.size(); ++i) {
    const SqrtRow& row = kSqrtRows[2 * i];
    columns.constants[i] = row.constant;
    columns.factors[i] =
        static_cast<uint32_t>(row.curvature) << 16 | static_cast<uint16_t>(row.slope);
  }
  return columns;
}();

}  // namespace samebits::detail::simd
