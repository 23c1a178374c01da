#pragma once

// Packed masks, which every dropout has, and their product with an element.

#include "core/element.hpp"

namespace samebits::detail {

SAMEBITS_HD int64_t packed_mask_bytes(int64_t bits) { return 16 * ceil_div(bits, 128); }

SAMEBITS_HD bool mask_bit(const uint8_t* mask, int64_t index) {
  return ((mask[index >> 3] >> (index & 7)) & 1) != 0;
}

/// Sets the bits of a mask in rising order. The first bit of a byte clears the others.
inline void put_bit(uint8_t* bits, int index, bool value) {
  if (index % 8 == 0) bits[index / 8] = 0;
  bits[index / 8] |= static_cast<int>(value) << (index % 8);
}

/// An encoded element times `factor` times `scale`. It is a product and not a choice, so a factor
/// of 0 keeps the sign, and makes NaN of an infinity.
SAMEBITS_HD uint64_t scale_element(uint64_t x, DType dtype, int factor, double scale) {
  if (dtype == DType::Float64) return bit_cast<uint64_t>(bit_cast<double>(x) * (factor * scale));
  const float multiplier = static_cast<float>(factor) * static_cast<float>(scale);
  return encode_float(decode_float(static_cast<uint32_t>(x), dtype) * multiplier, dtype);
}

/// An encoded element plus a number of its dtype. In double, the sum rounds as in float32.
SAMEBITS_HD uint64_t shift_element(uint64_t x, DType dtype, double shift) {
  return encode_double(decode_double(x, dtype) + shift, dtype);
}

}  // namespace samebits::detail
