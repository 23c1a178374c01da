#pragma once

// The layouts: which thread, call and lane of PyTorch's kernels draws each element. A "call" is one
// request of a GPU thread to cuRAND, which gives four words. A "lane" is one of the values made
// from them, and not a vector's lane. An "index" counts the elements of the whole tensor, and a
// "position" those of the result, which may be a region.

#include "core/portable.hpp"

namespace samebits::detail::torch_cuda {

inline constexpr int64_t kThreadsPerBlock = 256;

struct Slot {
  int64_t thread;
  int64_t call;
  int lane;
};

/// How many threads PyTorch launches for `count` elements on a GPU that holds `resident` of them.
SAMEBITS_HD int64_t launched_threads(int64_t count, int64_t resident) {
  return count < resident ? round_up(count > 0 ? count : 1, kThreadsPerBlock) : resident;
}

/// What a launch adds to the generator's offset: 4 words for each call that it allows a thread.
SAMEBITS_HD uint64_t launch_increment(int64_t count, int64_t resident, int values_per_call) {
  return 4 * ceil_div(count, values_per_call * launched_threads(count, resident));
}

/// One launch of the fill kernel. Its elements lie in rows of `threads`, one for each call's lane.
struct Piece {
  int64_t begin;
  int64_t size;
  int64_t threads;
  int lanes;
  /// This launch's offset, less the generator's offset before the operator.
  uint64_t skip;

  SAMEBITS_HD int64_t end() const { return begin + size; }
  SAMEBITS_HD Slot slot(int64_t index) const {
    const int64_t row = (index - begin) / threads;
    return {index - begin - row * threads, row / lanes, static_cast<int>(row % lanes)};
  }
  SAMEBITS_HD int64_t index(const Slot& slot) const {
    return begin + (slot.call * lanes + slot.lane) * threads + slot.thread;
  }
};

/// The most elements that 32-bit byte offsets can address.
constexpr int64_t largest_piece(int item_size) {
  return item_size == 1 ? INT32_MAX : (int64_t{1} << 31) / item_size;
}

/// The layout of the fill kernel. A tensor is halved until no piece is above `largest`, and each
/// piece is a launch of its own.
class FillLayout {
 public:
  /// `reserving_lanes` is the number of lanes that the increment is reckoned with.
  FillLayout(int64_t count, int64_t largest, int64_t resident, int lanes, int reserving_lanes)
      : count_(count), resident_(resident), largest_piece_(largest), lanes_(lanes) {
    // After d halvings a piece has count >> d elements or one more, so two increments for each
    // depth describe them all.
    int deepest = 0;
    while ((count >> deepest) >= largest_piece_) ++deepest;
    for (int depth = deepest; depth >= 0; --depth) {
      for (int extra = 0; extra < (depth == 0 ? 1 : 2); ++extra) {
        const int64_t size = (count >> depth) + extra;
        reserved_[depth][extra] =
            size <= largest_piece_
                ? launch_increment(size, resident, reserving_lanes)
                : reserved(depth + 1, size / 2) + reserved(depth + 1, size - size / 2);
      }
    }
    // Before it splits a tensor, PyTorch reserves for the whole and never uses that.
    unused_ = count > largest_piece_ ? launch_increment(count, resident, reserving_lanes) : 0;
  }

  uint64_t increment() const { return unused_ + reserved_[0][0]; }

  /// The piece that holds an element.
  SAMEBITS_HD Piece piece(int64_t index) const {
    Piece piece{0, count_, 0, lanes_, unused_};
    for (int depth = 1; piece.size > largest_piece_; ++depth) {
      const int64_t first = piece.size / 2;
      if (index < piece.begin + first) {
        piece.size = first;
      } else {
        piece.skip += reserved(depth, first);
        piece.begin += first;
        piece.size -= first;
      }
    }
    piece.threads = launched_threads(piece.size, resident_);
    return piece;
  }

 private:
  /// Enough halvings to get from 2^63 elements to the smallest largest_piece(), which is 2^28.
  static constexpr int kDepths = 37;

  SAMEBITS_HD uint64_t reserved(int depth, int64_t size) const {
    return reserved_[depth][size - (count_ >> depth)];
  }

  int64_t count_;
  int64_t resident_;
  int64_t largest_piece_;
  int lanes_;
  uint64_t unused_;
  uint64_t reserved_[kDepths][2];
};

/// The layout of fused dropout, whose threads each load `width` neighbouring elements at a time.
struct DropoutLayout {
  int64_t threads;
  /// Elements in one load: 1, 2, 4 or 8.
  int width;
  /// At width 2, whether a call serves two loads. If not, its last two words go unused.
  bool shares_calls;

  /// Widths 2 and 8 can read words beyond their reservation, which the next operator reads again.
  SAMEBITS_HD Slot slot(int64_t index) const {
    const int64_t group = index / width;
    const int64_t row = group / threads;
    const int64_t thread = group - row * threads;
    const auto within = static_cast<int>(index - group * width);
    if (width == 1) return {thread, row / 4, static_cast<int>(row % 4)};
    if (width == 8) return {thread, 2 * row + within / 4, within % 4};
    if (shares_calls) return {thread, row / 2, static_cast<int>(row % 2) * 2 + within};
    return {thread, row, within};
  }
};

}  // namespace samebits::detail::torch_cuda
