// normal on PyTorch's CPU stream, with the functions of math/cpu_functions.hpp.

HWY_INLINE SineCosine turned(F32 sine, F32 cosine, U32 quadrant) {
  const auto swaps = hn::RebindMask(df32, hn::TestBit(quadrant, splat32(1)));
  const auto signed_by = [](U32 turns, F32 v) HWY_ATTR {
    return hn::Xor(v, hn::BitCast(df32, hn::And(hn::ShiftLeft<30>(turns), splat32(0x80000000))));
  };
  return {.sine = signed_by(quadrant, hn::IfThenElse(swaps, cosine, sine)),
          .cosine = signed_by(hn::Add(quadrant, splat32(1)), hn::IfThenElse(swaps, sine, cosine))};
}

/// SplitFloat for a vector.
struct SplitLanes {
  F32 exponent;
  F32 fraction;

  static HWY_INLINE SplitLanes of(F32 v, uint32_t lowest) {
    const U32 bits = hn::BitCast(du32, v);
    const I32 exponent = hn::ShiftRight<23>(hn::BitCast(di32, hn::Sub(bits, splat32(lowest))));
    return {hn::ConvertTo(df32, exponent),
            hn::BitCast(df32, hn::Sub(bits, hn::ShiftLeft<23>(hn::BitCast(du32, exponent))))};
  }
};

struct AvxLanes {
  using Scalar = AvxFunctions;

  static HWY_INLINE F32 log(F32 v) {
    const auto [e, fraction] = SplitLanes::of(v, Scalar::kLowest);
    const F32 m = hn::Sub(fraction, splat(1.0F));
    const F32 s = hn::Mul(m, m);
    const F32 rest = hn::MulAdd(hn::Mul(horner(Scalar::LogSeries{}, m), m), s,
                                hn::Mul(e, splat(Scalar::kLn2Low)));
    return hn::MulAdd(e, splat(Scalar::kLn2High), hn::Add(m, hn::MulAdd(s, splat(-0.5F), rest)));
  }

  static HWY_INLINE F32 angle(F32 u) { return hn::Mul(u, splat(static_cast<float>(kTwoPi))); }

  static HWY_INLINE SineCosine sine_and_cosine(F32 x) {
    const U32 below = hn::BitCast(du32, truncated(hn::Mul(x, splat(Scalar::kFourOverPi))));
    const U32 octant = hn::And(hn::Add(below, splat32(1)), splat32(~1U));
    for (const float part : Scalar::kMinusQuarterPi)
      x = hn::MulAdd(small_to_float(octant), splat(part), x);
    const F32 s = hn::Mul(x, x);
    const F32 sine = hn::MulAdd(hn::Mul(horner(Scalar::SineSeries{}, s), s), x, x);
    const F32 cosine =
        hn::MulAdd(hn::Mul(horner(Scalar::CosineSeries{}, s), s), s, hn::Mul(s, splat(-0.5F)));
    return turned(sine, hn::Add(cosine, splat(1.0F)), hn::ShiftRight<1>(octant));
  }
};

struct GlibcLanes {
  using Scalar = GlibcFunctions;
  using HalfTag = hn::Half<hn::ScalableTag<float>>;

  static HWY_INLINE F64 widened(F32 v, int half) {
    return hn::PromoteTo(df64,
                         half == 0 ? hn::LowerHalf(HalfTag(), v) : hn::UpperHalf(HalfTag(), v));
  }
  static HWY_INLINE F32 narrowed(const F64 (&halves)[2]) {
    return hn::Combine(df32, hn::DemoteTo(HalfTag(), halves[1]),
                       hn::DemoteTo(HalfTag(), halves[0]));
  }

  template <size_t N>
  static HWY_INLINE F64 series(const std::array<double, N>& coefficients, F64 x) {
    F64 sum = splat(coefficients[0]);
    for (size_t i = 1; i < N; ++i) sum = hn::Add(hn::Mul(sum, x), splat(coefficients[i]));
    return sum;
  }

  static HWY_INLINE F64 look_up(const std::array<double, 16>& table, const uint32_t* rows) {
#if HWY_TARGET == HWY_AVX3
    return F64{_mm512_permutex2var_pd(_mm512_loadu_pd(table.data()), load_widened(rows).raw,
                                      _mm512_loadu_pd(table.data() + 8))};
#else
    return hn::GatherIndex(df64, table.data(),
                           hn::BitCast(hn::ScalableTag<int64_t>(), load_widened(rows)));
#endif
  }

  static HWY_INLINE F32 log(F32 v) {
    const auto [e, fraction] = SplitLanes::of(v, Scalar::kLowest);
    alignas(64) uint32_t rows[kLanes32];
    hn::Store(hn::ShiftRight<19>(hn::Sub(hn::BitCast(du32, fraction), splat32(Scalar::kLowest))),
              du32, rows);
    F64 logs[2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      const uint32_t* row = rows + half * kLanes64;
      const F64 r =
          hn::Sub(hn::Mul(widened(fraction, half), look_up(Scalar::kFactors, row)), splat(1.0));
      const F64 whole = hn::Sub(hn::Mul(widened(e, half), splat(Scalar::kLn2)),
                                look_up(Scalar::kLogsOfFactors, row));
      logs[half] =
          hn::Add(hn::Mul(series(Scalar::kLogSeries, r), hn::Mul(r, r)), hn::Add(whole, r));
    }
    return narrowed(logs);
  }

  static HWY_INLINE F32 angle(F32 u) {
    return narrowed({hn::Mul(widened(u, 0), splat(kTwoPi)), hn::Mul(widened(u, 1), splat(kTwoPi))});
  }

  static HWY_INLINE SineCosine sine_and_cosine(F32 t) {
    F64 quadrants[2];
    F64 sines[2];
    F64 cosines[2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      quadrants[half] = hn::Round(hn::Mul(widened(t, half), splat(Scalar::kTwoOverPi)));
      const F64 x = hn::Sub(widened(t, half), hn::Mul(quadrants[half], splat(kTwoPi / 4)));
      const F64 s = hn::Mul(x, x);
      sines[half] = hn::Add(x, hn::Mul(hn::Mul(x, s), series(Scalar::kSineSeries, s)));
      cosines[half] = series(Scalar::kCosineSeries, s);
    }
    return turned(narrowed(sines), narrowed(cosines),
                  hn::BitCast(du32, truncated(narrowed(quadrants))));
  }
};

/// BlockNormal on vectors. `Step` is the format that each step rounds to. It runs as three passes,
/// since one loop would wait on its long chain.
template <class Functions, class Step, class Format>
HWY_INLINE void block_normals(const BlockNormal& normal, const uint32_t* raw, int count,
                              uint8_t* out) {
  constexpr int kHalf = BlockNormal::kBlock / 2;
  constexpr bool kStepwise = !std::is_same_v<Step, Float32>;
  // A vector of 16 lanes takes a half of each of two blocks.
  constexpr bool kTwoBlocks = kLanes32 > kHalf;
  const auto element_of = [](int pair) { return pair + pair / kHalf * kHalf; };
  const Units units = Units::of(kStepwise ? float_digits(normal.dtype) : 24);
  const F32 std = splat(static_cast<float>(normal.std));
  const F32 mean = splat(static_cast<float>(normal.mean));
  const bool fused = normal.fused;
  const int pairs = count / 2;
  alignas(64) float radii[kTile / 2];
  alignas(64) float angles[kTile / 2];
  for (int i = 0; i < pairs; i += kLanes32) {
    const F32 a = units.at(raw + element_of(i));
    const F32 b = units.at(raw + element_of(i) + std::max(kHalf, kLanes32));
    hn::Store(kTwoBlocks ? hn::ConcatLowerLower(df32, b, a) : a, df32, radii + i);
    hn::Store(Step::round(Functions::angle(kTwoBlocks ? hn::ConcatUpperUpper(df32, b, a) : b)),
              df32, angles + i);
  }
  for (int i = 0; i < pairs; i += kLanes32) {
    const F32 log = Step::round(Functions::log(hn::Sub(splat(1.0F), hn::Load(df32, radii + i))));
    hn::Store(hn::Mul(log, splat(-2.0F)), df32, radii + i);
  }
  for (int i = 0; i < pairs; i += kLanes32) {
    const F32 radius = Step::round(hn::Sqrt(hn::Load(df32, radii + i)));
    const SineCosine unit = Functions::sine_and_cosine(hn::Load(df32, angles + i));
    const auto scaled = [=](F32 coordinate) HWY_ATTR {
      const F32 z = Step::round(hn::Mul(radius, Step::round(coordinate)));
      return kStepwise ? hn::Add(Step::round(hn::Mul(z, std)), mean) : mad(fused, z, std, mean);
    };
    const F32 a = scaled(unit.cosine);
    const F32 b = scaled(unit.sine);
    uint8_t* to = out + element_of(i) * Format::kSize;
    Format::store(kTwoBlocks ? hn::ConcatLowerLower(df32, b, a) : a, to);
    if (kTwoBlocks && i + kHalf == pairs) break;
    Format::store(kTwoBlocks ? hn::ConcatUpperUpper(df32, b, a) : b,
                  to + std::max(kHalf, kLanes32) * Format::kSize);
  }
}

template <class Format>
HWY_NOINLINE void normals(const BlockNormal& normal, const uint32_t* raw, int count, uint8_t* out) {
  using Method = BlockNormal::Method;
  if (normal.method == Method::Avx)
    return block_normals<AvxLanes, Float32, Format>(normal, raw, count, out);
  if (normal.method == Method::Glibc)
    return block_normals<GlibcLanes, Float32, Format>(normal, raw, count, out);
  block_normals<GlibcLanes, Format, Format>(normal, raw, count, out);
}

inline void transform(const AnyDistribution& any, RawWords draws, int count, uint8_t* out) {
  const DType dtype = as_distribution(any).dtype;
  const auto* uniform = std::get_if<Uniform>(&any);
  const auto* normal = std::get_if<BlockNormal>(&any);
  const auto* bernoulli = std::get_if<Bernoulli>(&any);
  if (dtype == DType::Float64 || (uniform == nullptr && normal == nullptr && bernoulli == nullptr))
    return transform_by_definition(any, draws, count, out);
  if (bernoulli != nullptr) {
    return with_unsigned_type(item_size(dtype), [&]<class T>(T) HWY_ATTR {
      bernoullis<T>(*bernoulli, draws.raw, count, out);
    });
  }
  with_format(dtype, [&]<class Format>(Format) HWY_ATTR {
    if (uniform != nullptr) return uniforms<Format>(*uniform, draws.raw, count, out);
    for (int i = 0; i < count; i += kTile) {
      normals<Format>(*normal, draws.raw + i, std::min(kTile, count - i), out + i * Format::kSize);
    }
  });
}
