// The GPU's sine unit, in three passes over a tile: phases, squares, and the quadratics.

/// What the sine unit needs to know of each angle in a tile.
struct Phases {
  /// The byte offset in kSineRows.
  alignas(64) uint32_t row[kTile];
  /// The low 17 bits are the sine's place within its segment. The cosine's is their complement.
  alignas(64) uint32_t place[kTile];
  /// The squarer's output: the cosine's in the low half and the sine's in the high.
  alignas(64) uint32_t squares[kTile];
};

/// The sine unit's results come multiplied by the inverse of this.
constexpr float kSineScale = 0x1p-37F;

/// Steps a positive result, rounded to nearest, down to the one rounded toward zero.
template <class Mask>
HWY_INLINE F32 toward_zero(F32 rounded, Mask was_rounded_up) {
  const I32 step = hn::BitCast(di32, hn::VecFromMask(df32, was_rounded_up));
  return hn::BitCast(df32, hn::Add(hn::BitCast(di32, rounded), step));
}

HWY_INLINE void store_phase(F32 radians, Phases& phases, int i) {
  const F32 per_radian = splat(kTurnsPerRadian * 0x1p25F);
  const F32 product = hn::Mul(radians, per_radian);
  const F32 lost = hn::MulSub(radians, per_radian, product);
  const I32 phase = truncated(toward_zero(product, hn::Lt(lost, hn::Zero(df32))));
  store_bytes(hn::ShiftLeft<4>(hn::ShiftRight<kSineRowBits>(phase)), phases.row + i);
  store_bytes(hn::Xor(phase, hn::BroadcastSignBit(hn::ShiftLeft<8>(phase))), phases.place + i);
}

/// The products of the signed low halves and of the signed high halves, added.
HWY_INLINE I32 paired_products(U32 a, U32 b) {
#if HWY_TARGET == HWY_AVX2
  return I32{_mm256_madd_epi16(a.raw, b.raw)};
#else
  const auto high = [](U32 v) HWY_ATTR { return hn::ShiftRight<16>(hn::BitCast(di32, v)); };
  return hn::Add(hn::Mul(high(a), high(b)),
                 hn::Mul(high(hn::ShiftLeft<16>(a)), high(hn::ShiftLeft<16>(b))));
#endif
}

/// The squarer, from bits 16 to 1 of each place. With h the upper 8 of those and l the next 7, it
/// is h * h / 2 plus, for each set bit i of h, l without its lowest 7 - i bits.
HWY_INLINE U32 truncated_squares(U32 two_places) {
  const U16 place = hn::BitCast(du16, two_places);
  const U16 h = hn::ShiftRight<8>(place);
  const U16 l = hn::ShiftRight<1>(place);
  const auto kept = [](int bit) { return (127 << (7 - bit)) & 127; };
  const auto masked = [](U16 v, int mask) HWY_ATTR {
    return hn::And(v, hn::Set(du16, static_cast<uint16_t>(mask)));
  };
  U16 cross = hn::Zero(du16);
#if HWY_TARGET == HWY_AVX2
  // One instruction multiplies both bytes of a lane and adds them: two bits of h at a time.
  const __m256i twice = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 10, 12, 12, 14, 14));
  const U16 hh{_mm256_shuffle_epi8(h.raw, twice)};
  const U16 ll{_mm256_shuffle_epi8(l.raw, twice)};
#pragma GCC unroll 4
  for (int bit = 0; bit < 8; bit += 2) {
    const U16 rows = masked(hh, 1 << bit | 2 << bit << 8);
    cross = hn::Add(
        cross, U16{_mm256_maddubs_epi16(rows.raw, masked(ll, kept(bit) | kept(bit + 1) << 8).raw)});
  }
#else
#pragma GCC unroll 7
  for (int bit = 1; bit < 8; ++bit)
    cross = hn::Add(cross, hn::Mul(masked(h, 1 << bit), masked(l, kept(bit))));
#endif
  return hn::BitCast(du32, hn::Add(hn::ShiftRight<1>(hn::Mul(h, h)), hn::ShiftRight<7>(cross)));
}

HWY_INLINE void store_squares(Phases& phases, int count, bool with_cosines) {
  const auto place = [&](int i) HWY_ATTR { return hn::Load(du32, phases.place + i); };
  if (with_cosines || 2 * kLanes32 > kPad) {
    for (int i = 0; i < count; i += kLanes32) {
      const U32 both = halves(hn::Not(hn::ShiftRight<1>(place(i))), hn::ShiftLeft<15>(place(i)));
      store_bytes(truncated_squares(both), phases.squares + i);
    }
    return;
  }
  for (int i = 0; i < count; i += 2 * kLanes32) {
    const U32 two = truncated_squares(
        halves(hn::ShiftRight<1>(place(i)), hn::ShiftLeft<15>(place(i + kLanes32))));
    store_bytes(hn::ShiftLeft<16>(two), phases.squares + i);
    store_bytes(two, phases.squares + i + kLanes32);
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

HWY_INLINE F32 quadratic(U32 constant, U32 factors, U32 place_and_square) {
  const I32 rise = paired_products(factors, place_and_square);
  // The 38-bit sum, as 24 high bits and 14 low ones that are each exact as floats.
  const U32 coarse = hn::Add(constant, hn::BitCast(du32, hn::ShiftRight<12>(rise)));
  const U32 fine = hn::Add(hn::ShiftLeft<12>(constant), hn::BitCast(du32, rise));
  const F32 high = small_to_float(hn::And(coarse, splat32(0x7FFFFFFC)));
  const F32 low = small_to_float(hn::And(fine, splat32(0x3FFF)));
  const F32 sum = hn::MulAdd(high, splat(0x1p12F), low);
  const F32 size = toward_zero(sum, hn::Gt(hn::NegMulAdd(high, splat(0x1p12F), sum), low));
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
  const U32 place = hn::Xor(hn::Load(du32, phases.place + i), splat32(0x8000));
  const U32 squares = hn::Load(du32, phases.squares + i);
  return {quadratic(hn::InterleaveLower(du32, sine02, sine13),
                    hn::InterleaveUpper(du32, sine02, sine13), halves(place, squares)),
          quadratic(hn::InterleaveLower(du32, cosine02, cosine13),
                    hn::InterleaveUpper(du32, cosine02, cosine13),
                    halves(squares, hn::Not(hn::ShiftLeft<16>(place))))};
}

inline void sines_cosines(const float* radians, int count, float* sines, float* cosines) {
  Phases phases;
  for (int i = 0; i < count; i += kLanes32) store_phase(hn::LoadU(df32, radians + i), phases, i);
  store_squares(phases, count, cosines != nullptr);
  for (int i = 0; i < count; i += kLanes32) {
    const SineCosine unit = sine_unit(phases, i);
    hn::StoreU(hn::Mul(unit.sine, splat(kSineScale)), df32, sines + i);
    if (cosines != nullptr) hn::StoreU(hn::Mul(unit.cosine, splat(kSineScale)), df32, cosines + i);
  }
}
