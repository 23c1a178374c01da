// Philox on vectors. A word lives in the low half of a 64-bit lane, where the multiplier reads it
// and leaves the product's low word; what collects in the upper halves is never read.

struct Counters {
  U64 c0, c1, c2, c3;
};

struct WordVectors {
  U32 word[4];
};

HWY_INLINE U64 multiply_low_words(U64 a, U64 b) {
  return hn::MulEven(hn::BitCast(du32, a), hn::BitCast(du32, b));
}

HWY_INLINE void philox_round(Counters& c, U64 k0, U64 k1) {
  const U64 p = multiply_low_words(c.c0, splat64(kPhiloxMultiplier0));
  const U64 q = multiply_low_words(c.c2, splat64(kPhiloxMultiplier1));
  c = {hn::Xor(hn::ShiftRight<32>(q), hn::Xor(c.c1, k0)), q,
       hn::Xor(hn::ShiftRight<32>(p), hn::Xor(c.c3, k1)), p};
}

HWY_INLINE U32 interleave_low_words(U64 even, U64 odd) {
  return hn::OddEven(hn::BitCast(du32, hn::ShiftLeft<32>(odd)), hn::BitCast(du32, even));
}

struct RoundKeys {
  U64 k0[kPhiloxRounds];
  U64 k1[kPhiloxRounds];

  HWY_INLINE explicit RoundKeys(uint64_t seed) {
    for (uint32_t round = 0; round < kPhiloxRounds; ++round) {
      k0[round] = splat64(low_word(seed) + round * kPhiloxKeyStep0);
      k1[round] = splat64(high_word(seed) + round * kPhiloxKeyStep1);
    }
  }
};

/// The words of a row, a vector of threads at a time. Only the thread differs between lanes, so
/// half of the first two rounds is the same for all of them and is folded into the keys.
class RowWords {
 public:
  HWY_INLINE explicit RowWords(const Row& row) : keys_(row.seed) {
    const uint64_t p = uint64_t{kPhiloxMultiplier0} * low_word(row.block);
    const uint32_t c2 = high_word(p) ^ high_word(row.first_thread) ^ high_word(row.seed);
    const uint64_t q = uint64_t{kPhiloxMultiplier1} * c2;
    keys_.k0[0] = hn::Xor(keys_.k0[0], splat64(high_word(row.block)));
    keys_.k0[1] = hn::Xor(keys_.k0[1], splat64(high_word(q)));
    keys_.k1[1] = hn::Xor(keys_.k1[1], splat64(low_word(p)));
    keys_.k0[2] = hn::Xor(keys_.k0[2], splat64(low_word(q)));
    const U64 even_threads = hn::BitCast(du64, hn::Iota(du32, low_word(row.first_thread)));
    first_product_ = multiply_low_words(even_threads, splat64(kPhiloxMultiplier1));
  }

  HWY_INLINE WordVectors next() {
    Counters even = after_two_rounds(first_product_);
    Counters odd = after_two_rounds(hn::Add(first_product_, splat64(kPhiloxMultiplier1)));
    first_product_ = hn::Add(first_product_, splat64(uint64_t{kPhiloxMultiplier1} * kLanes32));
#pragma GCC unroll 8
    for (int round = 2; round < kPhiloxRounds; ++round) {
      philox_round(even, keys_.k0[round], keys_.k1[round]);
      philox_round(odd, keys_.k0[round], keys_.k1[round]);
    }
    return {{interleave_low_words(even.c0, odd.c0), interleave_low_words(even.c1, odd.c1),
             interleave_low_words(even.c2, odd.c2), interleave_low_words(even.c3, odd.c3)}};
  }

 private:
  HWY_INLINE Counters after_two_rounds(U64 q) const {
    const U64 c0 = hn::Xor(hn::ShiftRight<32>(q), keys_.k0[0]);
    const U64 p = multiply_low_words(c0, splat64(kPhiloxMultiplier0));
    return {hn::Xor(q, keys_.k0[1]), hn::Zero(du64), hn::Xor(hn::ShiftRight<32>(p), keys_.k1[1]),
            p};
  }

  RoundKeys keys_;
  U64 first_product_;
};

template <int Count>
HWY_INLINE void store_words(const Row& row, WordTile& out) {
  RowWords source(row);
  for (int i = 0, count = row.count; i < count; i += kLanes32) {
    const WordVectors words = source.next();
    for (int w = 0; w < Count; ++w) hn::Store(words.word[w], du32, out.word[w] + i);
  }
}

inline void philox_row(const Row& row, bool all_four, WordTile& out) {
  return all_four ? store_words<4>(row, out) : store_words<2>(row, out);
}

inline void philox_at(uint64_t seed, const uint64_t* threads, const uint64_t* blocks,
                      const uint32_t* lanes, int count, uint32_t* out) {
  const RoundKeys keys(seed);
  for (int i = 0; i < count; i += kLanes64) {
    const U64 block = hn::LoadU(du64, blocks + i);
    const U64 thread = hn::LoadU(du64, threads + i);
    Counters c{block, hn::ShiftRight<32>(block), thread, hn::ShiftRight<32>(thread)};
#pragma GCC unroll 10
    for (int round = 0; round < kPhiloxRounds; ++round) {
      philox_round(c, keys.k0[round], keys.k1[round]);
    }
    const U64 lane = load_widened(lanes + i);
    const auto odd = hn::TestBit(lane, splat64(1));
    const U64 word = hn::IfThenElse(hn::TestBit(lane, splat64(2)), hn::IfThenElse(odd, c.c3, c.c2),
                                    hn::IfThenElse(odd, c.c1, c.c0));
    store_bytes(hn::TruncateTo(hn::Half<hn::ScalableTag<uint32_t>>(), word), out + i);
  }
}

HWY_INLINE F32 uniform32(const uint32_t* words) {
  return hn::MulAdd(to_float(hn::LoadU(du32, words)), splat(0x1p-32F), splat(0x1p-33F));
}

HWY_INLINE F64 join53(const uint32_t* a, const uint32_t* b) {
  const U64 z = hn::Xor(load_widened(a), hn::ShiftLeft<21>(load_widened(b)));
  return hn::MulAdd(small_to_double(hn::ShiftRight<32>(z)), splat(0x1p32),
                    small_to_double(hn::And(z, splat64(0xFFFFFFFF))));
}

HWY_INLINE F64 uniform64(const uint32_t* a, const uint32_t* b) {
  return hn::MulAdd(join53(a, b), splat(0x1p-53), splat(0x1p-54));
}
