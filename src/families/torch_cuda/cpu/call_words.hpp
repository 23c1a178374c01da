#pragma once

#include <algorithm>

#include "core/threads.hpp"
#include "families/torch_cuda/cpu/kernels.hpp"
#include "families/torch_cuda/layout.hpp"

namespace samebits::detail::torch_cuda {

using simd::kTile;

/// One Philox call's words for up to kTile neighbouring threads.
class CallWords {
 public:
  /// Without `all_four`, only words 0 and 1 are computed.
  CallWords(const simd::Kernels& kernels, const Cursor& cursor, const Slot& first, int threads,
            bool all_four, const simd::Prefetch& ahead = {}) {
    const auto shift = static_cast<int>(cursor.offset % 4);
    simd::Row row{cursor.seed, cursor.block(first.call), static_cast<uint64_t>(first.thread),
                  simd::padded(threads), ahead};
    kernels.philox_row(row, all_four || shift != 0, blocks_[0]);
    if (shift != 0) {
      ++row.block;
      kernels.philox_row(row, true, blocks_[1]);
    }
    for (int i = 0; i < 4; ++i) {
      const int word = shift + (all_four ? i : i % 2);
      words_[i] = blocks_[word / 4].word[word % 4];
    }
  }

  const LaneWords& words() const { return words_; }

 private:
  simd::WordTile blocks_[2];
  LaneWords words_;
};

/// Calls f(the first thread's slot in lane 0, how many threads) for each tile of a piece's calls
/// from `first_call` to `last_call`, on several CPU threads.
template <class F>
void for_each_tile(const Piece& piece, int64_t first_call, int64_t last_call, const F& f) {
  constexpr int64_t kTilesWorthAThread = 16;
  const int64_t tiles_per_call = ceil_div(piece.threads, kTile);
  const int64_t tiles = (last_call - first_call + 1) * tiles_per_call;
  parallel_for(tiles, kTilesWorthAThread, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      const Slot slot{i % tiles_per_call * kTile, first_call + i / tiles_per_call, 0};
      f(slot, static_cast<int>(std::min<int64_t>(kTile, piece.threads - slot.thread)));
    }
  });
}

}  // namespace samebits::detail::torch_cuda
