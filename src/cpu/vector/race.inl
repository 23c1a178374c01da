// Scans that find the few weights of a multinomial whose draws must be computed.

inline int find_nonzero(const uint8_t* words, int count, int limit, uint16_t* places) {
  constexpr int kGroup = 4 * kPad;
  constexpr int kAhead = 2048;
  const auto at = [=](int i) HWY_ATTR { return load_bytes(du32, words + 4 * i); };
  int found = 0;
  for (int first = 0; first < count; first += kGroup) {
    // The hardware's own prefetch stops at each page, and would leave this waiting for memory.
    for (int byte = 0; byte < 4 * kGroup; byte += 64)
      __builtin_prefetch(words + 4 * first + kAhead + byte);
    if (first + kGroup <= count) {
      U32 any = at(first);
      for (int i = kLanes32; i < kGroup; i += kLanes32) any = hn::Or(any, at(first + i));
      if (hn::AllTrue(du32, hn::Eq(any, hn::Zero(du32)))) continue;
    }
    for (int i = first; i < std::min(first + kGroup, count); i += kLanes32) {
      for (uint32_t set = bits_of(hn::Ne(at(i), hn::Zero(du32))); set != 0; set &= set - 1)
        places[found++] = static_cast<uint16_t>(i + std::countr_zero(set));
      if (found > limit) return found;
    }
  }
  return found;
}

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
