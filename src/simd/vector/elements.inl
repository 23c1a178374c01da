// Kernels that convert, scale and scan elements.

inline void widen(DType dtype, const uint8_t* x, int count, float* out) {
  with_format(dtype, [=]<class Format>(Format) HWY_ATTR {
    for (int i = 0; i < count; i += kLanes32)
      store_bytes(Format::load(x + i * Format::kSize), out + i);
  });
}

inline void moments(DType dtype, const MomentLanes& mean, const MomentLanes& std, int count,
                    uint8_t* z) {
  with_format(dtype, [=]<class Format>(Format) HWY_ATTR {
    const auto at = [](const MomentLanes& moment, int byte) HWY_ATTR {
      return moment.values != nullptr ? Format::load(moment.values + byte) : splat(moment.number);
    };
    for (int byte = 0; byte < count * Format::kSize; byte += kLanes32 * Format::kSize) {
      const F32 scaled = Format::round(hn::Mul(Format::load(z + byte), at(std, byte)));
      Format::store(hn::Add(scaled, at(mean, byte)), z + byte);
    }
  });
}

inline bool all_within(const uint8_t* x, int count, float low, float high) {
  U32 outside = hn::Zero(du32);
  for (int i = 0; i < count; i += kLanes32) {
    const F32 v = load_bytes(df32, x + 4 * i);
    const auto inside = hn::And(hn::Ge(v, splat(low)), hn::Le(v, splat(high)));
    outside = hn::IfThenElse(hn::RebindMask(du32, inside), outside, splat32(1));
  }
  return hn::AllTrue(du32, hn::Eq(outside, hn::Zero(du32)));
}

inline int find_within(const float* x, int count, float low, float high, uint16_t* positions) {
  int found = 0;
  for (int i = 0; i < count; i += kLanes32) {
    const F32 v = hn::LoadU(df32, x + i);
    const auto inside = hn::And(hn::Ge(v, splat(low)), hn::Le(v, splat(high)));
    if (HWY_LIKELY(hn::AllFalse(df32, inside))) continue;
    for (uint32_t bits = bits_of(hn::RebindMask(du32, inside)); bits != 0; bits &= bits - 1)
      positions[found++] = static_cast<uint16_t>(i + std::countr_zero(bits));
  }
  return found;
}

inline int find_nonzero(const uint8_t* words, int count, int limit, uint16_t* positions) {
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
        positions[found++] = static_cast<uint16_t>(i + std::countr_zero(set));
      if (found > limit) return found;
    }
  }
  return found;
}
