#pragma once

// What an operator hands to a back end once its arguments are checked. The member functions are
// the definition of each element.

#include "core/index_map.hpp"
#include "streams/distributions.hpp"
#include "streams/layout.hpp"

namespace samebits::detail {

struct FillPlan {
  Cursor cursor;
  Transform transform;
  FillLayout layout;
  /// From a position in the result to an index in the whole tensor.
  IndexMap region;

  SAMEBITS_HD Cursor cursor_of(const Piece& piece) const {
    return {cursor.seed, cursor.offset + piece.skip};
  }

  SAMEBITS_HD uint64_t value(int64_t position) const {
    const int64_t index = region.at(position);
    const Piece piece = layout.piece(index);
    const Slot slot = piece.slot(index);
    return lane_value(transform, cursor_of(piece).draw(slot.thread, slot.call), slot.lane);
  }
};

struct MaskPlan {
  /// Its offset is a multiple of 4.
  Cursor cursor;
  DropoutLayout layout;
  /// A draw is kept if its word is below this.
  uint32_t threshold;
  /// The bits of the mask, and the index that each has in the layout.
  int64_t count;
  IndexMap draws;

  SAMEBITS_HD bool keeps(int64_t position) const {
    const Slot slot = layout.slot(draws.at(position));
    return philox(cursor.seed, slot.thread, cursor.block(slot.call))[slot.lane] < threshold;
  }
};

SAMEBITS_HD int64_t packed_mask_bytes(int64_t bits) { return 16 * ceil_div(bits, 128); }

SAMEBITS_HD bool mask_bit(const uint8_t* mask, int64_t index) {
  return ((mask[index >> 3] >> (index & 7)) & 1) != 0;
}

/// An encoded element times `factor` times `scale`. It is a product and not a choice, so a factor
/// of 0 keeps the sign, and makes NaN of an infinity.
SAMEBITS_HD uint64_t scale_element(uint64_t x, DType dtype, int factor, double scale) {
  if (dtype == DType::Float64) return bit_cast<uint64_t>(bit_cast<double>(x) * (factor * scale));
  const float multiplier = static_cast<float>(factor) * static_cast<float>(scale);
  return encode_float(decode_float(static_cast<uint32_t>(x), dtype) * multiplier, dtype);
}

}  // namespace samebits::detail
