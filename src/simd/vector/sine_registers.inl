// The sine unit's phases and quadratics on AVX-512, which holds the table in registers and can
// round toward zero in any instruction.

constexpr int kTowardZero = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;

HWY_INLINE void store_phase(F32 radians, Phases& phases, int i) {
  const __m512 turns =
      _mm512_mul_round_ps(radians.raw, splat(kTurnsPerRadian * 0x1p25F).raw, kTowardZero);
  const I32 phase{_mm512_cvttps_epi32(turns)};
  store_bytes(hn::ShiftLeft<7>(phase), phases.row + i);
  const __mmask16 falls = _mm512_test_epi32_mask(phase.raw, splat32(kQuarterTurn).raw);
  store_bytes(I32{_mm512_mask_ternarylogic_epi32(phase.raw, falls, phase.raw, phase.raw, 0x55)},
              phases.offset + i);
}

/// A lane's segment, and the half of it, as both functions need them.
struct Segment {
  __m512i index;
  __mmask16 is_late;
  __mmask16 in_second_half;

  /// The first permutation leaves the late lanes their index, for the second.
  HWY_INLINE U32 in(const SineColumn& column) const {
    const auto part = [&](int i) HWY_ATTR { return _mm512_load_si512(column.data() + 16 * i); };
    const __m512i early =
        _mm512_mask2_permutex2var_epi32(part(0), index, _knot_mask16(is_late), part(1));
    return U32{_mm512_mask2_permutex2var_epi32(part(2), early, is_late, part(3))};
  }
};

/// The factors times `half_step` take the constant to the centre of a segment's second half. The
/// top bit of `sign` is the result's.
HWY_INLINE F32 quadratic(const Segment& segment, const SineColumns& columns, uint32_t half_step,
                         U32 offset_and_square, U32 sign) {
  const U32 factors = segment.in(columns.factors);
  const U32 step{
      _mm512_maskz_madd_epi16(segment.in_second_half, factors.raw, splat32(half_step).raw)};
  const I32 rise = paired_products(factors, offset_and_square);
  // Rounding the 38-bit sum's high bits toward zero first changes nothing.
  const U32 coarse = hn::Add(hn::Add(segment.in(columns.constants), step),
                             hn::BitCast(du32, hn::ShiftRight<12>(rise)));
  const F32 fine = small_to_float(hn::And(hn::BitCast(du32, rise), splat32(0xFFF)));
  const F32 size{_mm512_fmadd_round_ps(_mm512_cvt_roundepi32_ps(coarse.raw, kTowardZero),
                                       splat(0x1p12F).raw, fine.raw, kTowardZero)};
  return hn::BitCast(df32, hn::OrAnd(hn::BitCast(du32, size), sign, splat32(0x80000000)));
}

HWY_INLINE SineCosine sine_unit(const Phases& phases, int i) {
  const U32 offset = hn::Load(du32, phases.offset + i);
  const U32 squares = hn::Load(du32, phases.squares + i);
  const Segment segment{hn::ShiftRight<kSegmentBits>(offset).raw,
                        _mm512_test_epi32_mask(offset.raw, splat32(32 << kSegmentBits).raw),
                        _mm512_test_epi32_mask(offset.raw, splat32(1 << kSineRowBits).raw)};
  const U32 centred = hn::Xor(offset, splat32(0x8000));
  // A falling quadrant's offset is complemented, which leaves it the cosine's sign.
  return {
      quadratic(segment, kSineColumns, 16, halves(centred, squares),
                hn::Load(du32, phases.row + i)),
      quadratic(segment, kCosineColumns, 0xFFF00000,
                halves(squares, hn::Not(hn::ShiftLeft<16>(centred))), hn::ShiftLeft<7>(offset))};
}
