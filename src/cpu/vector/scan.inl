// What identify needs to try many seeds and offsets at once, one a lane.

inline void philox_scan(const Scan& scan, int count, WordTile& out) {
  const U32 lane = hn::Iota(du32, 0);
  const U32 seed_step = splat32(scan.seed_step);
  const U32 block_step = splat32(scan.block_step);
  constexpr int kChains = RowWords::kThreads / kLanes32;
  for (int i = 0; i < count; i += RowWords::kThreads) {
    Counters chains[kChains];
    // Word 1 is traded in even rounds, and so must be the key that meets it.
    U32 keys[kChains][2];
#pragma GCC unroll 4
    for (int j = 0; j < kChains; ++j) {
      const U32 index = hn::Add(lane, splat32(i + j * kLanes32));
      keys[j][1] = hn::Add(splat32(low_word(scan.seed)), hn::Mul(index, seed_step));
      keys[j][0] = traded(keys[j][1]);
      chains[j] = {hn::Add(splat32(low_word(scan.block)), hn::Mul(index, block_step)),
                   splat32(high_word(scan.block)), splat32(scan.thread), hn::Zero(du32)};
    }
#pragma GCC unroll 10
    for (uint32_t round = 0; round < kPhiloxRounds; ++round) {
#pragma GCC unroll 4
      for (int j = 0; j < kChains; ++j) {
        chains[j].round(hn::Add(keys[j][round % 2], splat32(round * kPhiloxKeyStep0)),
                        splat32(high_word(scan.seed) + round * kPhiloxKeyStep1));
      }
    }
#pragma GCC unroll 4
    for (int j = 0; j < kChains; ++j) {
      for (int w = 0; w < 2; ++w)
        hn::Store(chains[j].word(w), du32, out.word[w] + i + j * kLanes32);
    }
  }
}

inline void first_twisted(uint32_t seed, uint32_t step, int count, FirstWords& out) {
  constexpr int kChains = 8;
  constexpr int kRows = FirstWords::kRows;
  static_assert(kTile % (kChains * kLanes32) == 0);
  for (int i = 0; i < count; i += kChains * kLanes32) {
    U32 x[kChains];
    U32 early[kRows + 1][kChains];
    for (int j = 0; j < kChains; ++j)
      x[j] = hn::Add(splat32(seed), hn::Mul(hn::Iota(du32, i + j * kLanes32), splat32(step)));
    const auto advance = [&](uint32_t index) HWY_ATTR {
#pragma GCC unroll 8
      for (U32& word : x) {
        word =
            hn::Add(hn::Mul(hn::Xor(word, hn::ShiftRight<30>(word)), splat32(Mt19937::kSeedFactor)),
                    splat32(index));
      }
    };
    for (int index = 0; index < Mt19937::kMiddle + kRows; advance(++index)) {
      const int row = index - Mt19937::kMiddle;
      if (index > kRows && row < 0) continue;
#pragma GCC unroll 8
      for (int j = 0; j < kChains; ++j) {
        if (row < 0) {
          early[index][j] = x[j];
        } else {
          hn::Store(twisted(early[row][j], early[row + 1][j], x[j]), du32,
                    out.row[row] + i + j * kLanes32);
        }
      }
    }
  }
}

inline int find_within(const float* x, int count, float low, float high, uint16_t* places) {
  int found = 0;
  for (int i = 0; i < count; i += kLanes32) {
    const F32 v = hn::LoadU(df32, x + i);
    const auto inside = hn::And(hn::Ge(v, splat(low)), hn::Le(v, splat(high)));
    if (HWY_LIKELY(hn::AllFalse(df32, inside))) continue;
    for (uint32_t bits = bits_of(hn::RebindMask(du32, inside)); bits != 0; bits &= bits - 1)
      places[found++] = static_cast<uint16_t>(i + std::countr_zero(bits));
  }
  return found;
}
