// The vector form of randint.hpp.

HWY_INLINE U64 multiply_high(U64 a, U64 b) {
  const U64 a1 = hn::ShiftRight<32>(a);
  const U64 b1 = hn::ShiftRight<32>(b);
  const U64 first =
      hn::Add(multiply_low_words(a1, b), hn::ShiftRight<32>(multiply_low_words(a, b)));
  const U64 second = hn::Add(multiply_low_words(a, b1), hn::And(first, splat64(0xFFFFFFFF)));
  return hn::Add(multiply_low_words(a1, b1),
                 hn::Add(hn::ShiftRight<32>(first), hn::ShiftRight<32>(second)));
}

HWY_INLINE U64 multiply_low(U64 a, U64 b) {
  const U64 cross = hn::Add(multiply_low_words(hn::ShiftRight<32>(a), b),
                            multiply_low_words(a, hn::ShiftRight<32>(b)));
  return hn::Add(multiply_low_words(a, b), hn::ShiftLeft<32>(cross));
}

/// `high` is null for 32-bit draws.
inline void two_word_lane(const Randint& randint, const uint32_t* high, const uint32_t* low,
                          int count, uint8_t* out) {
  // Barrett's reduction: the quotient it finds is right, or one too small.
  const U64 range = splat64(randint.range);
  const U64 inverse = splat64(randint.range == 0 ? 0 : UINT64_MAX / randint.range);
  const U64 base = splat64(static_cast<uint64_t>(randint.base));
  const DType dtype = randint.dtype;
  alignas(64) int64_t wide[kTile];
  uint8_t* values = dtype == DType::Int64 ? out : reinterpret_cast<uint8_t*>(wide);
  for (int i = 0; i < count; i += kLanes64) {
    U64 x = load_widened(low + i);
    if (high != nullptr) x = hn::Or(x, hn::ShiftLeft<32>(load_widened(high + i)));
    const U64 rest = hn::Sub(x, multiply_low(multiply_high(x, inverse), range));
    const U64 excess = hn::IfThenZeroElse(hn::Lt(rest, range), range);
    store_bytes(hn::Add(hn::Sub(rest, excess), base), values + 8 * i);
  }
  if (dtype == DType::Int64) return;
  with_unsigned_type(item_size(dtype), [&]<class T>(T) HWY_ATTR {
    for (int i = 0; i < count; ++i) {
      store(out + i * sizeof(T), static_cast<T>(encode_integer(wide[i], dtype)));
    }
  });
}

inline void one_word_lane(const Randint& randint, const uint32_t* words, int count, uint8_t* out) {
  two_word_lane(randint, nullptr, words, count, out);
}
