// The scan that finds the few weights of a multinomial whose draws must be computed.

inline int next_contender(const uint8_t* weights, const uint32_t* words, bool of_complement,
                          int begin, int end, float bar) {
  const U32 flip = splat32(of_complement ? 0 : UINT32_MAX);
  int skipped = begin % kLanes32;
  for (int i = begin - skipped; i < end; i += kLanes32, skipped = 0) {
    const F32 one_minus_u =
        small_to_float(hn::ShiftRight<8>(hn::Xor(hn::LoadU(du32, words + i), flip)));
    const F32 bound =
        hn::Max(hn::MulAdd(one_minus_u, splat(kBoundSlope), splat(-kBoundSlack)), hn::Zero(df32));
    const U32 needed = hn::BitCast(du32, hn::Mul(splat(bar), bound));
    const uint32_t set = bits_of(hn::Gt(load_bytes(du32, weights + 4 * i), needed)) >> skipped;
    if (set != 0) return std::min(i + skipped + std::countr_zero(set), end);
  }
  return end;
}
