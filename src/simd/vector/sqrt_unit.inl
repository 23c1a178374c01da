// The GPU's square-root unit. It builds on units.inl, and needs sqrt_rows.hpp.

#if HWY_TARGET == HWY_AVX3
/// AVX-512 holds the rows of the segments' first halves in registers.
HWY_INLINE RowHalves sqrt_rows(const float* x) {
  const U32 bits = load_bytes(du32, x);
  const auto has = [&](int bit) HWY_ATTR { return hn::TestBit(bits, splat32(1U << bit)); };
  const __m512i index = hn::ShiftRight<kSegmentBits>(bits).raw;
  const __mmask16 is_late = has(kSegmentBits + 5).raw;
  const auto among_64 = [&](const uint32_t* column) HWY_ATTR {
    const auto part = [&](int i) HWY_ATTR { return _mm512_load_si512(column + 16 * i); };
    // The first permutation leaves the late lanes their index, for the second.
    const __m512i early =
        _mm512_mask2_permutex2var_epi32(part(0), index, _knot_mask16(is_late), part(1));
    return U32{_mm512_mask2_permutex2var_epi32(part(2), early, is_late, part(3))};
  };
  const auto in = [&](const uint32_t* column) HWY_ATTR {
    return hn::IfThenElse(has(kSegmentBits + 6), among_64(column + 64), among_64(column));
  };
  const U32 factors = in(kSqrtColumns.factors.data());
  const U32 to_second_half{
      _mm512_maskz_madd_epi16(has(kSegmentBits - 1).raw, factors.raw, splat32(2).raw)};
  return {hn::Add(in(kSqrtColumns.constants.data()), to_second_half), factors};
}
#else
HWY_INLINE RowHalves sqrt_rows(const float* x) {
  return look_up(kSqrtRows.data(), reinterpret_cast<const uint8_t*>(x) + 2);
}
#endif

/// For each vector's position i, calls f(i, sqrt_unit(x[i])). x is positive, normal and below
/// 2^127.
template <class F>
HWY_INLINE void for_each_root(const float* x, int count, const F& f) {
  alignas(64) uint32_t squares[kTile];
  const auto bits_at = [=](int i) HWY_ATTR { return load_bytes(du32, x + i); };
  // The squarer takes two offsets a lane. A last vector without a partner is taken twice.
  for (int i = 0; i < count; i += 2 * kLanes32) {
    const U32 next = bits_at(std::min(i + kLanes32, count - kLanes32));
    const U32 two =
        truncated_squares(halves(hn::ShiftRight<1>(bits_at(i)), hn::ShiftLeft<15>(next)));
    store_bytes(hn::ShiftLeft<16>(two), squares + i);
    store_bytes(two, squares + i + kLanes32);
  }
  for (int i = 0; i < count; i += kLanes32) {
    const RowHalves row = sqrt_rows(x + i);
    const U32 offset_and_square =
        halves(hn::Xor(bits_at(i), splat32(0x8000)), hn::Load(du32, squares + i));
    const I32 rise =
        hn::Add(paired_products(row.factors, offset_and_square), hn::Set(di32, kSqrtBias));
    const U32 sum = hn::Add(hn::Add(row.constant, hn::ShiftLeft<1>(bits_at(i))),
                            hn::BitCast(du32, hn::ShiftRight<15>(rise)));
    f(i, hn::BitCast(df32, hn::Add(hn::ShiftRight<2>(sum), splat32(63U << 23))));
  }
}

inline void roots(const float* x, int count, float* out) {
  for_each_root(x, count, [=](int i, F32 root) HWY_ATTR { store_bytes(root, out + i); });
}
