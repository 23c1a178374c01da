// The masks of fused attention.

inline void flash_bits(uint64_t seed, const ScatteredDraws& counters, int count, uint32_t threshold,
                       uint32_t* upper, uint32_t* lower) {
  static_assert(kFlashRounds % 2 == 1);
  const RoundKeys keys(seed);
  const auto limit = hn::Set(du8, static_cast<uint8_t>(threshold));
  for (int i = 0; i < count; i += kLanes32) {
    Counters pairs[4];
    for (uint32_t pair = 0; pair < 4; ++pair) {
      pairs[pair] = {hn::Add(hn::Load(du32, counters.block_low + i), splat32(pair)),
                     traded(hn::Load(du32, counters.block_high + i)),
                     hn::Load(du32, counters.thread + i),
                     traded(hn::Load(du32, counters.lane + i))};
    }
    run_rounds<kFlashRounds>(keys, pairs);
    // Word w has keys 8w to 8w + 7: byte 0 gets the upper query's bits, and byte 2 the lower's.
    U32 octets[4];
#pragma GCC unroll 4
    for (int w = 0; w < 4; ++w) {
      U32 bits = hn::Zero(du32);
#pragma GCC unroll 4
      for (int pair = 0; pair < 4; ++pair) {
        const auto bytes = hn::BitCast(du8, pairs[pair].word(w));
        const U32 kept =
            hn::BitCast(du32, hn::VecFromMask(du8, hn::Eq(hn::Min(bytes, limit), bytes)));
        bits = hn::Or(bits, hn::And(kept, splat32(0x02010201U << 2 * pair)));
      }
      octets[w] = hn::And(hn::Or(bits, hn::ShiftRight<8>(bits)), splat32(0x00FF00FF));
    }
    // After an odd number of rounds, word() gives every word with its lanes traded.
    const U32 first = traded(hn::Or(octets[0], hn::ShiftLeft<8>(octets[1])));
    const U32 second = traded(hn::Or(octets[2], hn::ShiftLeft<8>(octets[3])));
    store_bytes(halves(first, hn::ShiftLeft<16>(second)), upper + i);
    store_bytes(halves(hn::ShiftRight<16>(first), second), lower + i);
  }
}

inline void serial_planes(uint64_t seed, uint64_t first_block, int count, uint32_t threshold,
                          BitPlanes& out) {
  constexpr int kStep = 4 * kLanes32;
  const RoundKeys keys(seed);
  const U32 first_low = splat32(low_word(first_block));
  for (int i = 0; i < count; i += kStep) {
    Counters chains[4];
    for (int v = 0; v < 4; ++v) {
      const U32 low = hn::Add(first_low, hn::Iota(du32, i + v * kLanes32));
      const U32 carried = hn::VecFromMask(du32, hn::Lt(low, first_low));
      chains[v] = {low, traded(hn::Sub(splat32(high_word(first_block)), carried)), hn::Zero(du32),
                   hn::Zero(du32)};
    }
    run_rounds<kPhiloxRounds>(keys, chains);
    for (int w = 0; w < 4; ++w) {
      uint64_t dropped = 0;
      for (int v = 0; v < 4; ++v)
        dropped |= uint64_t{bits_of(hn::Lt(chains[v].word(w), splat32(threshold)))} << v * kLanes32;
      const uint64_t kept = ~dropped;
      std::memcpy(out.plane[w] + i / 8, &kept, kStep / 8);
    }
  }
}
