// The Mersenne Twister on vectors.

HWY_INLINE U32 twisted(U32 first, U32 second, U32 middle) {
  const U32 y = hn::OrAnd(hn::And(first, splat32(0x80000000)), second, splat32(0x7FFFFFFF));
  const U32 odd = hn::IfThenElseZero(hn::TestBit(second, splat32(1)), splat32(Mt19937::kMatrix));
  return hn::Xor3(middle, hn::ShiftRight<1>(y), odd);
}

/// The words that lie `Ahead` after an aligned address.
template <int Ahead>
HWY_INLINE U32 words_after(const uint32_t* x) {
#if HWY_TARGET == HWY_AVX3
  // A load across two recent stores would wait for both to reach the cache.
  const uint32_t* first = x + Ahead / 16 * 16;
  return U32{
      _mm512_alignr_epi32(_mm512_load_si512(first + 16), _mm512_load_si512(first), Ahead % 16)};
#else
  return hn::LoadU(du32, x + Ahead);
#endif
}

inline void twist(uint32_t* x, int count) {
  for (int i = 0; i < count; i += kLanes32) {
    hn::Store(
        twisted(hn::Load(du32, x + i), words_after<1>(x + i), words_after<Mt19937::kMiddle>(x + i)),
        du32, x + i + Mt19937::kWords);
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

HWY_INLINE U32 tempered(U32 y) {
  y = hn::Xor(y, hn::ShiftRight<11>(y));
  y = hn::Xor(y, hn::And(hn::ShiftLeft<7>(y), splat32(Mt19937::kTemperB)));
  y = hn::Xor(y, hn::And(hn::ShiftLeft<15>(y), splat32(Mt19937::kTemperC)));
  return hn::Xor(y, hn::ShiftRight<18>(y));
}
