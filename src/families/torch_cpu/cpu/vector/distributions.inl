// The vector forms of uniform and bernoulli.

/// RawWords::unit for a vector.
struct Units {
  U32 mask;
  F32 step;

  static HWY_INLINE Units of(int digits) {
    return {splat32((1U << digits) - 1), splat(1 / static_cast<float>(1 << digits))};
  }
  HWY_INLINE F32 at(const uint32_t* raw) const {
    return hn::Mul(small_to_float(hn::And(tempered(hn::LoadU(du32, raw)), mask)), step);
  }
};

HWY_INLINE F32 mad(bool fused, F32 a, F32 b, F32 c) {
  return fused ? hn::MulAdd(a, b, c) : hn::Add(hn::Mul(a, b), c);
}

template <class Format>
HWY_INLINE void uniforms(const Uniform& distribution, const uint32_t* raw, int count,
                         uint8_t* out) {
  const Units units = Units::of(distribution.digits);
  const F32 start = splat(static_cast<float>(distribution.start));
  const F32 range = splat(static_cast<float>(distribution.range));
  const F32 top = splat(static_cast<float>(distribution.top));
  const F32 bottom = splat(static_cast<float>(distribution.bottom));
  const bool fused = distribution.arithmetic.fuses();
  for (int i = 0; i < count; i += kLanes32) {
    const F32 x = mad(fused, units.at(raw + i), range, start);
    Format::store(hn::IfThenElse(hn::Eq(Format::round(x), top), bottom, x),
                  out + i * Format::kSize);
  }
}

/// Whether the 53 bits of each pair of words are below the threshold.
HWY_INLINE auto hits(const uint32_t* raw, uint64_t threshold) {
  const U32 first = hn::LoadU(du32, raw);
  const U32 second = hn::LoadU(du32, raw + kLanes32);
  const I32 high = hn::BitCast(
      di32, hn::And(tempered(hn::ConcatEven(du32, second, first)), splat32((1 << 21) - 1)));
  const I32 limit = hn::Set(di32, static_cast<int32_t>(threshold >> 32));
  const auto below = hn::RebindMask(du32, hn::Lt(high, limit));
  const auto tied = hn::RebindMask(du32, hn::Eq(high, limit));
  // The second word matters to one element in two million.
  if (HWY_LIKELY(hn::AllFalse(du32, tied))) return below;
  const U32 low = tempered(hn::ConcatOdd(du32, second, first));
  return hn::Or(below, hn::And(tied, hn::Lt(low, splat32(static_cast<uint32_t>(threshold)))));
}

inline void hit_bits(const uint32_t* raw, int count, uint64_t threshold, uint8_t* bits) {
  for (int i = 0; i < count; i += kPad) {
    uint32_t group = 0;
    for (int j = 0; j < kPad; j += kLanes32)
      group |= bits_of(hits(raw + 2 * (i + j), threshold)) << j;
    store(bits + i / 8, static_cast<uint16_t>(group));
  }
}

template <class T>
HWY_INLINE void bernoullis(const Bernoulli& distribution, const uint32_t* raw, int count,
                           uint8_t* out) {
  const U32 one = splat32(static_cast<uint32_t>(encode_integer(1, distribution.dtype)));
  const uint64_t threshold = distribution.threshold;
  for (int i = 0; i < count; i += kLanes32)
    store_narrowed<T>(hn::IfThenElseZero(hits(raw + 2 * i, threshold), one), out + i * sizeof(T));
}
