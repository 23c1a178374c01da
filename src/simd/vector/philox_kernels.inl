// The kernels that do little but run Philox.

inline void philox_at(uint64_t seed, const ScatteredDraws& draws, int count, uint32_t* out) {
  const RoundKeys keys(seed);
  for (int i = 0; i < count; i += kLanes32) {
    Counters c{hn::Load(du32, draws.block_low + i), traded(hn::Load(du32, draws.block_high + i)),
               hn::Load(du32, draws.thread + i), hn::Zero(du32)};
#pragma GCC unroll 10
    for (int round = 0; round < kPhiloxRounds; ++round)
      c.round(splat32(keys.k0[round]), splat32(keys.k1[round]));
    const U32 lane = hn::Load(du32, draws.lane + i);
    const auto odd = hn::TestBit(lane, splat32(1));
    store_bytes(
        hn::IfThenElse(hn::TestBit(lane, splat32(2)), hn::IfThenElse(odd, c.word(3), c.word(2)),
                       hn::IfThenElse(odd, c.word(1), c.word(0))),
        out + i);
  }
}

inline void keep_planes(const Row& row, uint32_t threshold, BitPlanes& out) {
  RowWords source(row);
  const U32 limit = splat32(threshold);
  for (int i = 0, count = row.count; i < count; i += RowWords::kThreads) {
    uint64_t bits[4] = {};
    source.next([&](int j, const Counters& c) HWY_ATTR {
      for (int w = 0; w < 4; ++w) bits[w] |= uint64_t{bits_of(hn::Lt(c.word(w), limit))} << j;
    });
    for (int w = 0; w < 4; ++w) std::memcpy(out.plane[w] + i / 8, bits + w, RowWords::kThreads / 8);
  }
}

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
