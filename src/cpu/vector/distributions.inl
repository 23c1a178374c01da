// The vector forms of the distributions. One that has none here runs by its definition.
//
// A form is an overload of one_word_lane and two_word_lane, or else of all_lanes.

inline void one_word_lane(const Uniform& t, const uint32_t* words, int count, uint8_t* out) {
  with_format(t.dtype, [=]<class Format>(Format) HWY_ATTR {
    const F32 range = splat(static_cast<float>(t.range));
    const F32 low = splat(static_cast<float>(t.low));
    const F32 high = splat(static_cast<float>(t.high));
    for (int i = 0; i < count; i += kLanes32) {
      const F32 x = Format::round(hn::MulAdd(uniform32(words + i), range, low));
      Format::store(hn::IfThenElse(hn::Eq(x, high), low, x), out + i * Format::kSize);
    }
  });
}

inline void two_word_lane(const Uniform& t, const uint32_t* a, const uint32_t* b, int count,
                          uint8_t* out) {
  const F64 range = splat(t.range);
  const F64 low = splat(t.low);
  const F64 high = splat(t.high);
  for (int i = 0; i < count; i += kLanes64) {
    const F64 x = hn::MulAdd(uniform64(a + i, b + i), range, low);
    store_bytes(hn::IfThenElse(hn::Eq(x, high), low, x), out + 8 * i);
  }
}

inline void one_word_lane(const Bernoulli& t, const uint32_t* words, int count, uint8_t* out) {
  const auto one = static_cast<uint32_t>(encode_integer(1, t.dtype));
  const uint32_t threshold = t.threshold;
  with_unsigned_type(item_size(t.dtype), [=]<class T>(T) HWY_ATTR {
    for (int i = 0; i < count; i += kLanes32) {
      const auto hit = hn::Lt(hn::LoadU(du32, words + i), splat32(threshold));
      store_narrowed<T>(hn::IfThenElseZero(hit, splat32(one)), out + i * sizeof(T));
    }
  });
}

inline void two_word_lane(const Bernoulli& t, const uint32_t* a, const uint32_t* b, int count,
                          uint8_t* out) {
  const F64 p = splat(t.p);
  const U64 one = splat64(encode_integer(1, t.dtype));
  const int size = item_size(t.dtype);
  alignas(64) uint64_t hits[kTile];
  uint8_t* wide = size == 8 ? out : reinterpret_cast<uint8_t*>(hits);
  for (int i = 0; i < count; i += kLanes64) {
    const auto hit = hn::RebindMask(du64, hn::Lt(uniform64(a + i, b + i), p));
    store_bytes(hn::IfThenElseZero(hit, one), wide + 8 * i);
  }
  for (int i = 0; size != 8 && i < count; ++i) store_encoded(out + i * size, hits[i], size);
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
inline void two_word_lane(const Randint& t, const uint32_t* high, const uint32_t* low, int count,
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

inline void one_word_lane(const Randint& t, const uint32_t* words, int count, uint8_t* out) {
  two_word_lane(t, nullptr, words, count, out);
}

inline void all_lanes(const Normal& t, const LaneWords& words, int count, const LaneOutputs& out) {
  if (t.lanes == 2) return normal64(t, words, count, out);
  for (int lane = 0; lane < 4; lane += 2) {
    if (out[lane] == nullptr && out[lane + 1] == nullptr) continue;
    normal32(t, words[lane], words[lane + 1], count, out[lane], out[lane + 1]);
  }
}

template <class Format, bool OfComplement>
HWY_INLINE void exponentials(const Exponential& t, const uint32_t* words, int count, uint8_t* out) {
  const F32 scale = splat(static_cast<float>(t.scale));
  const F32 least = splat(Exponential::kLeast);
  const auto uniform = [=](int i) HWY_ATTR {
    const U32 word = hn::LoadU(du32, words + i);
    return uniform32(OfComplement ? hn::Not(word) : word);
  };
  int doubtful[kTile / kLanes32];
  int count_of_doubtful = 0;
  scaled_negative_log2s(
      count, uniform, [=, &doubtful, &count_of_doubtful](int i, F32 u, F32 size) HWY_ATTR {
        F32 x = hn::Mul(size, splat(kLn2 * kLog2Scale));
        if constexpr (!OfComplement)
          x = hn::IfThenElse(hn::Lt(u, splat(1 - Exponential::kLeast)), x, least);
        Format::store(hn::Mul(scale, x), out + i * Format::kSize);
        // One word in 256 takes the series. A branch for those here would often be mispredicted.
        if constexpr (OfComplement) {
          doubtful[count_of_doubtful] = i;
          count_of_doubtful += hn::AllTrue(df32, hn::Lt(u, splat(1 - 0x1p-8F))) ? 0 : 1;
        }
      });
  for (int k = 0; k < count_of_doubtful; ++k) {
    const U32 word = hn::LoadU(du32, words + doubtful[k]);
    const auto small = hn::RebindMask(df32, hn::Lt(word, splat32(Exponential::kSeriesBelow)));
    const F32 v = uniform32(word);
    F32 x = hn::Mul(
        v, hn::MulAdd(v, hn::MulAdd(v, splat(Exponential::kThird), splat(0.5F)), splat(1.0F)));
    if constexpr (std::is_same_v<Format, Float16>) x = hn::Max(x, least);
    uint8_t* address = out + doubtful[k] * Format::kSize;
    Format::store(hn::IfThenElse(small, hn::Mul(scale, x), Format::load(address)), address);
  }
}

inline void one_word_lane(const Exponential& t, const uint32_t* words, int count, uint8_t* out) {
  with_format(t.dtype, [&]<class Format>(Format) HWY_ATTR {
    t.of_complement ? exponentials<Format, true>(t, words, count, out)
                    : exponentials<Format, false>(t, words, count, out);
  });
}

inline void two_word_lane(const Exponential& t, const uint32_t* a, const uint32_t* b, int count,
                          uint8_t* out) {
  for (int i = 0; i < count; i += kLanes64) {
    const F64 u = uniform64(a + i, b + i);
    const F64 x = hn::IfThenElse(hn::Lt(u, splat(1 - Exponential::kLeast64)), hn::Neg(log64(u)),
                                 splat(Exponential::kLeast64));
    store_bytes(hn::Mul(splat(t.scale), x), out + 8 * i);
  }
}

inline void all_lanes(const LogNormal& t, const LaneWords& words, int count,
                      const LaneOutputs& out) {
  alignas(64) float values[4][kTile];
  LaneOutputs logarithms{};
  for (int lane = 0; lane < 4; ++lane) {
    if (out[lane] != nullptr) logarithms[lane] = reinterpret_cast<uint8_t*>(values[lane]);
  }
  all_lanes(t.logarithm, words, count, logarithms);
  for (int lane = 0; lane < 4; ++lane) {
    if (out[lane] == nullptr) continue;
    float* x = values[lane];
    for (int i = 0; i < count; i += kLanes32)
      hn::Store(hn::Mul(hn::Load(df32, x + i), splat(kLog2E)), df32, x + i);
    exp2s(x, count, x);
    store_floats(t.dtype, count, out[lane], [=](int i) HWY_ATTR { return hn::Load(df32, x + i); });
  }
}

inline void one_word_lane(const Cauchy& t, const uint32_t* words, int count, uint8_t* out) {
  alignas(64) float angles[kTile];
  alignas(64) float sines[kTile];
  alignas(64) float secants[kTile];
  for (int i = 0; i < count; i += kLanes32) {
    const F32 u =
        hn::Min(hn::Max(uniform32(words + i), splat(Cauchy::kMargin)), splat(1 - Cauchy::kMargin));
    const F32 angle = hn::Mul(splat(Cauchy::kPi), hn::Sub(u, splat(0.5F)));
    hn::Store(angle, df32, angles + i);
    hn::Store(hn::Abs(angle), df32, sines + i);
  }
  sines_cosines(sines, count, sines, secants);
  reciprocals(secants, count, secants);
  store_floats(t.dtype, count, out, [&, sigma = t.sigma, median = t.median](int i) HWY_ATTR {
    const F32 size = hn::Mul(hn::Load(df32, sines + i), hn::Load(df32, secants + i));
    return hn::MulAdd(hn::CopySignToAbs(size, hn::Load(df32, angles + i)), splat(sigma),
                      splat(median));
  });
}

inline void one_word_lane(const Geometric& t, const uint32_t* words, int count, uint8_t* out) {
  alignas(64) float x[kTile];
  for (int i = 0; i < count; i += kLanes32) hn::Store(uniform32(words + i), df32, x + i);
  log2s(x, count, x);
  const auto trials = [&x, divisor = t.log_of_failure](int i) HWY_ATTR {
    return hn::Ceil(hn::Div(hn::Mul(hn::Load(df32, x + i), splat(kLn2)), splat(divisor)));
  };
  if (is_floating(t.dtype)) return store_floats(t.dtype, count, out, trials);
  for (int i = 0; i < count; i += kLanes32) hn::Store(trials(i), df32, x + i);
  with_unsigned_type(item_size(t.dtype), [&]<class T>(T) HWY_ATTR {
    for (int i = 0; i < count; ++i)
      store(out + i * sizeof(T), static_cast<T>(static_cast<int64_t>(x[i])));
  });
}
