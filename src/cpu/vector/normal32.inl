// Box-Muller in float32, with the GPU's logarithm and sine unit. It runs as several short passes
// over a tile: one fused loop has too long a chain of dependences, and too many constants.

HWY_INLINE F32 log32(F32 u) {
  const U32 bits = hn::BitCast(du32, u);
  const U32 exponent = hn::And(hn::Sub(bits, splat32(kTwoThirdsBits)),
                               splat32(static_cast<uint32_t>(kExponentMask32)));
  const F32 m = hn::Sub(hn::BitCast(df32, hn::Sub(bits, exponent)), splat(1.0F));
  const F32 fraction = hn::MulAdd(hn::Mul(horner(Log32Series{}, m), m), m, m);
  const F32 e = hn::ConvertTo(df32, hn::BitCast(di32, exponent));
  return hn::MulAdd(e, splat(kLn2 * 0x1p-23F), fraction);
}

/// Turns a positive result that was rounded to nearest into one rounded toward zero.
HWY_INLINE F32 toward_zero(F32 rounded, F32 exact_minus_rounded) {
  const I32 step = hn::BroadcastSignBit(hn::BitCast(di32, exact_minus_rounded));
  return hn::BitCast(df32, hn::Add(hn::BitCast(di32, rounded), step));
}

/// What the sine unit needs to know of each angle in a tile.
struct Phases {
  /// The byte offset in kSineRows.
  alignas(64) uint32_t row[kTile];
  /// The sine's place within its segment. The cosine's is the complement.
  alignas(64) uint32_t place[kTile];
  /// The squarer's output: the sine's in the low half and the cosine's in the high.
  alignas(64) uint32_t squares[kTile];
};

constexpr uint32_t kPlaceMask = (1U << kSegmentBits) - 1;
/// The sine unit's results come multiplied by the inverse of this.
constexpr float kSineScale = 0x1p-25F;

HWY_INLINE void store_phase(F32 radians, Phases& phases, int i) {
  const F32 per_radian = splat(kTurnsPerRadian * 0x1p25F);
  const F32 product = hn::Mul(radians, per_radian);
  const F32 steps = toward_zero(product, hn::MulSub(radians, per_radian, product));
  const I32 phase = hn::ConvertTo(di32, steps);
  const I32 folded = hn::Xor(phase, hn::BroadcastSignBit(hn::ShiftLeft<8>(phase)));
  hn::Store(hn::ShiftLeft<4>(hn::ShiftRight<kSegmentBits>(hn::BitCast(du32, phase))), du32,
            phases.row + i);
  hn::Store(hn::And(hn::BitCast(du32, folded), splat32(kPlaceMask)), du32, phases.place + i);
}

/// The squarer, from the top 15 bits of each place. With h the upper 8 of those and l the lower 7,
/// it is h * h / 2 plus, for each set bit i of h, l without its lowest 7 - i bits.
HWY_INLINE U16 truncated_squares(U16 top) {
  const U16 h = hn::ShiftRight<7>(top);
  U16 cross = hn::Zero(du16);
#pragma GCC unroll 7
  for (int bit = 1; bit < 8; ++bit) {
    const U16 row = hn::And(h, hn::Set(du16, static_cast<uint16_t>(1 << bit)));
    const U16 kept = hn::And(top, hn::Set(du16, static_cast<uint16_t>((127 << (7 - bit)) & 127)));
    cross = hn::Add(cross, hn::Mul(row, kept));
  }
  return hn::Add(hn::ShiftRight<1>(hn::Mul(h, h)), hn::ShiftRight<7>(cross));
}

HWY_INLINE void store_squares(Phases& phases, int count) {
  for (int i = 0; i < count; i += kLanes32) {
    const U32 top = hn::ShiftRight<2>(hn::Load(du32, phases.place + i));
    const U32 both = hn::Xor(hn::Or(top, hn::ShiftLeft<16>(top)), splat32(0x7FFF0000));
    store_bytes(truncated_squares(hn::BitCast(du16, both)), phases.squares + i);
  }
}

/// The rows of every fourth lane, one to each 128-bit block. Loads beat gathers, above all on AMD.
template <class D>
HWY_INLINE hn::Vec<D> load_rows(D d, const uint32_t* offsets) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes == 4) {
    return load_bytes(d, reinterpret_cast<const uint8_t*>(kSineRows.data()) + offsets[0]);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_rows(half, offsets + kLanes / 2), load_rows(half, offsets));
  }
}

HWY_INLINE F32 quadratic(U32 constant, U32 slope_curvature, U32 place, U32 square) {
  const U32 rise = hn::Sub(hn::Mul(hn::And(slope_curvature, splat32(0xFFFF)), place),
                           hn::Mul(hn::ShiftRight<16>(slope_curvature), square));
  // The 38-bit sum, as 24 high bits and 14 low ones that are each exact as floats.
  const F32 high =
      small_to_float(hn::And(hn::Add(constant, hn::ShiftRight<12>(rise)), splat32(0x7FFFFFFC)));
  const F32 low =
      small_to_float(hn::And(hn::Add(hn::ShiftLeft<12>(constant), rise), splat32(0x3FFF)));
  const F32 sum = hn::MulAdd(low, splat(0x1p-12F), high);
  const F32 size = toward_zero(sum, hn::MulAdd(low, splat(0x1p-12F), hn::Sub(high, sum)));
  return hn::Or(size, hn::BitCast(df32, hn::And(constant, splat32(0x80000000))));
}

struct SineCosine {
  F32 sine, cosine;
};

HWY_INLINE SineCosine sine_unit(const Phases& phases, int i) {
  const U32 r0 = load_rows(du32, phases.row + i);
  const U32 r1 = load_rows(du32, phases.row + i + 1);
  const U32 r2 = load_rows(du32, phases.row + i + 2);
  const U32 r3 = load_rows(du32, phases.row + i + 3);
  const U32 sine02 = hn::InterleaveLower(du32, r0, r2);
  const U32 sine13 = hn::InterleaveLower(du32, r1, r3);
  const U32 cosine02 = hn::InterleaveUpper(du32, r0, r2);
  const U32 cosine13 = hn::InterleaveUpper(du32, r1, r3);
  const U32 place = hn::Load(du32, phases.place + i);
  const U32 squares = hn::Load(du32, phases.squares + i);
  return {quadratic(hn::InterleaveLower(du32, sine02, sine13),
                    hn::InterleaveUpper(du32, sine02, sine13), place,
                    hn::And(squares, splat32(0xFFFF))),
          quadratic(hn::InterleaveLower(du32, cosine02, cosine13),
                    hn::InterleaveUpper(du32, cosine02, cosine13),
                    hn::Xor(place, splat32(kPlaceMask)), hn::ShiftRight<16>(squares))};
}

template <class Format, bool Sine, bool Cosine>
HWY_INLINE void store_normals(const Transform& t, const float* radii, const Phases& phases,
                              int count, uint8_t* sines, uint8_t* cosines) {
  const F32 std = splat(static_cast<float>(t.scale));
  const F32 mean = splat(static_cast<float>(t.shift));
  for (int i = 0; i < count; i += kLanes32) {
    const SineCosine unit = sine_unit(phases, i);
    const F32 radius = hn::Load(df32, radii + i);
    if constexpr (Sine) {
      Format::store(hn::MulAdd(hn::Mul(radius, unit.sine), std, mean), sines + i * Format::kSize);
    }
    if constexpr (Cosine) {
      Format::store(hn::MulAdd(hn::Mul(radius, unit.cosine), std, mean),
                    cosines + i * Format::kSize);
    }
  }
}

/// Two lanes from two words. Either output may be null.
inline void normal32(const Transform& t, const uint32_t* a, const uint32_t* b, int count,
                     uint8_t* sines, uint8_t* cosines) {
  alignas(64) float radii[kTile];
  Phases phases;
  for (int i = 0; i < count; i += kLanes32) hn::Store(log32(uniform32(a + i)), df32, radii + i);
  for (int i = 0; i < count; i += kLanes32) {
    // A power of two passes through the square root and the last product without rounding.
    const F32 squared = hn::Mul(hn::Load(df32, radii + i), splat(-2 * kSineScale * kSineScale));
    hn::Store(hn::Sqrt(squared), df32, radii + i);
    const F32 word = to_float(hn::LoadU(du32, b + i));
    store_phase(hn::MulAdd(word, splat(kRadiansPerWord), splat(kRadiansPerWord / 2)), phases, i);
  }
  store_squares(phases, count);
  with_format(t.dtype, [&]<class Format>(Format) HWY_ATTR {
    if (cosines == nullptr) {
      store_normals<Format, true, false>(t, radii, phases, count, sines, cosines);
    } else if (sines == nullptr) {
      store_normals<Format, false, true>(t, radii, phases, count, sines, cosines);
    } else {
      store_normals<Format, true, true>(t, radii, phases, count, sines, cosines);
    }
  });
}

inline void logs(const float* u, int count, float* out) {
  for (int i = 0; i < count; i += kLanes32)
    hn::StoreU(log32(hn::LoadU(df32, u + i)), df32, out + i);
}

inline void sines_cosines(const float* radians, int count, float* sines, float* cosines) {
  Phases phases;
  for (int i = 0; i < count; i += kLanes32) store_phase(hn::LoadU(df32, radians + i), phases, i);
  store_squares(phases, count);
  for (int i = 0; i < count; i += kLanes32) {
    const SineCosine unit = sine_unit(phases, i);
    hn::StoreU(hn::Mul(unit.sine, splat(kSineScale)), df32, sines + i);
    hn::StoreU(hn::Mul(unit.cosine, splat(kSineScale)), df32, cosines + i);
  }
}
