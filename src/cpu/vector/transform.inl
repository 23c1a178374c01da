// Uniform, Bernoulli and randint, one lane at a time, and the choice between the distributions.

inline void uniform_lane(const Transform& t, const uint32_t* words, int count, uint8_t* out) {
  with_format(t.dtype, [=]<class Format>(Format) HWY_ATTR {
    const F32 range = splat(static_cast<float>(t.scale));
    const F32 low = splat(static_cast<float>(t.shift));
    const F32 high = splat(static_cast<float>(t.high));
    for (int i = 0; i < count; i += kLanes32) {
      const F32 x = Format::round(hn::MulAdd(uniform32(words + i), range, low));
      Format::store(hn::IfThenElse(hn::Eq(x, high), low, x), out + i * Format::kSize);
    }
  });
}

inline void uniform_wide_lane(const Transform& t, const uint32_t* a, const uint32_t* b, int count,
                              uint8_t* out) {
  const F64 range = splat(t.scale);
  const F64 low = splat(t.shift);
  const F64 high = splat(t.high);
  for (int i = 0; i < count; i += kLanes64) {
    const F64 x = hn::MulAdd(uniform64(a + i, b + i), range, low);
    store_bytes(hn::IfThenElse(hn::Eq(x, high), low, x), out + 8 * i);
  }
}

inline void bernoulli_lane(const Transform& t, const uint32_t* words, int count, uint8_t* out) {
  const auto one = static_cast<uint32_t>(encode_integer(1, t.dtype));
  const uint32_t threshold = t.threshold;
  with_unsigned_type(item_size(t.dtype), [=]<class T>(T) HWY_ATTR {
    for (int i = 0; i < count; i += kLanes32) {
      const auto hit = hn::Lt(hn::LoadU(du32, words + i), splat32(threshold));
      store_narrowed<T>(hn::IfThenElseZero(hit, splat32(one)), out + i * sizeof(T));
    }
  });
}

inline void bernoulli_wide_lane(const Transform& t, const uint32_t* a, const uint32_t* b, int count,
                                uint8_t* out) {
  const F64 p = splat(t.p);
  for (int i = 0; i < count; i += kLanes64) {
    store_bytes(hn::IfThenElseZero(hn::Lt(uniform64(a + i, b + i), p), splat(1.0)), out + 8 * i);
  }
}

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
inline void randint_lane(const Transform& t, const uint32_t* high, const uint32_t* low, int count,
                         uint8_t* out) {
  // Barrett's reduction: the quotient it finds is right, or one too small.
  const U64 range = splat64(t.range);
  const U64 inverse = splat64(t.range == 0 ? 0 : UINT64_MAX / t.range);
  const U64 base = splat64(static_cast<uint64_t>(t.base));
  const DType dtype = t.dtype;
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

inline void one_word_lane(const Transform& t, const uint32_t* words, int count, uint8_t* out) {
  if (t.distribution == Distribution::Uniform) return uniform_lane(t, words, count, out);
  if (t.distribution == Distribution::Bernoulli) return bernoulli_lane(t, words, count, out);
  return randint_lane(t, nullptr, words, count, out);
}

inline void two_word_lane(const Transform& t, const uint32_t* a, const uint32_t* b, int count,
                          uint8_t* out) {
  if (t.distribution == Distribution::Uniform) return uniform_wide_lane(t, a, b, count, out);
  if (t.distribution == Distribution::Bernoulli) return bernoulli_wide_lane(t, a, b, count, out);
  return randint_lane(t, a, b, count, out);
}

inline void transform(const Transform& t, const LaneWords& words, int count,
                      const LaneOutputs& out) {
  if (t.distribution == Distribution::Normal) {
    if (t.lanes == 2) return normal64(t, words, count, out);
    for (int lane = 0; lane < 4; lane += 2) {
      if (out[lane] == nullptr && out[lane + 1] == nullptr) continue;
      normal32(t, words[lane], words[lane + 1], count, out[lane], out[lane + 1]);
    }
    return;
  }
  for (int lane = 0; lane < t.lanes; ++lane) {
    if (out[lane] == nullptr) continue;
    if (t.lanes == 4) {
      one_word_lane(t, words[lane], count, out[lane]);
    } else {
      two_word_lane(t, words[2 * lane], words[2 * lane + 1], count, out[lane]);
    }
  }
}

inline void uniforms(const LaneWords& words, int count, float* out) {
  for (int i = 0; i < count; i += kLanes32) {
    hn::StoreInterleaved4(uniform32(words[0] + i), uniform32(words[1] + i), uniform32(words[2] + i),
                          uniform32(words[3] + i), df32, out + 4 * i);
  }
}
