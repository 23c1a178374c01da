#pragma once

// The dropout masks inside fused attention. No card's geometry plays a part in them.

#include "core/index_map.hpp"
#include "families/torch_cuda/curand.hpp"

namespace samebits::detail::torch_cuda {

/// FlashAttention-2 runs Philox for fewer rounds, and takes one byte for a draw.
inline constexpr int kFlashRounds = 7;
/// Flash attention draws for 16 queries and 32 keys at a time, from 32 Philox blocks. Each head
/// takes 32 of the offset.
inline constexpr int kFlashQueries = 16;
inline constexpr int kFlashKeys = 32;
inline constexpr int kFlashBlocks = 32;

struct AttentionPlan {
  /// The cursor's offset is a multiple of 4.
  Cursor cursor;
  bool flash;
  /// Flash attention keeps a draw if its byte is at most this, and memory-efficient attention if
  /// its word is at least this.
  uint32_t threshold;
  /// The whole mask's batch, heads, queries and keys, and the region of them that is drawn.
  int64_t whole[4];
  int64_t start[4];
  int64_t size[4];
  /// The number of bits in the mask, and the row-major index that each has in the whole.
  int64_t count;
  IndexMap draws;

  /// The counter's low half for a head's first block. The offset is not divided by 4.
  SAMEBITS_HD uint64_t flash_block(int64_t head) const {
    return cursor.offset + uint64_t{kFlashBlocks} * head;
  }

  SAMEBITS_HD bool keeps(int64_t position) const {
    const int64_t index = draws.at(position);
    if (!flash) return philox(cursor.seed, 0, cursor.block(index / 4))[index % 4] >= threshold;
    const int64_t key = index % whole[3];
    const int64_t query = index / whole[3] % whole[2];
    const uint64_t block = flash_block(index / whole[3] / whole[2]) + 4 * (query % 8) + key % 8 / 2;
    const uint64_t tile =
        uint64_t{low_word(key / kFlashKeys)} << 32 | low_word(query / kFlashQueries);
    const uint32_t word = philox<kFlashRounds>(cursor.seed, tile, block)[key % kFlashKeys / 8];
    return (word >> 8 * (query % kFlashQueries / 8 * 2 + key % 2) & 0xFF) <= threshold;
  }
};

}  // namespace samebits::detail::torch_cuda
