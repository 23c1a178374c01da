#pragma once

// The plans: what an operator hands to a back end once its arguments are checked. The member
// functions are the definition of each element.

#include "core/index_map.hpp"
#include "families/torch_cuda/generated/distributions.hpp"
#include "families/torch_cuda/layout.hpp"

namespace samebits::detail::torch_cuda {

/// Which words each element of a fill takes.
struct FillSource {
  Cursor cursor;
  FillLayout layout;
  /// Takes a position in the result to an index in the whole tensor.
  IndexMap region;

  SAMEBITS_HD Cursor cursor_of(const Piece& piece) const {
    return {cursor.seed, cursor.offset + piece.skip};
  }

  template <class DistributionType>
  SAMEBITS_HD uint64_t value(const DistributionType& distribution, int64_t position) const {
    const int64_t index = region.at(position);
    const Piece piece = layout.piece(index);
    const Slot slot = piece.slot(index);
    return distribution.value(cursor_of(piece).draw(slot.thread, slot.call), slot.lane);
  }
};

struct FillPlan : FillSource {
  AnyDistribution distribution;
};

struct MaskPlan {
  /// The cursor's offset is a multiple of 4.
  Cursor cursor;
  DropoutLayout layout;
  /// A draw is kept if its word is below this.
  uint32_t threshold;
  /// The number of bits in the mask, and the index that each has in the layout.
  int64_t count;
  IndexMap draws;

  SAMEBITS_HD bool keeps(int64_t position) const {
    const Slot slot = layout.slot(draws.at(position));
    return philox(cursor.seed, slot.thread, cursor.block(slot.call))[slot.lane] < threshold;
  }
};

}  // namespace samebits::detail::torch_cuda
