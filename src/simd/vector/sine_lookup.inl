// The sine unit's phases and quadratics, with its table in memory.

HWY_INLINE void store_phase(F32 radians, Phases& phases, int i) {
  const F32 per_radian = splat(kTurnsPerRadian * 0x1p25F);
  const F32 product = hn::Mul(radians, per_radian);
  const F32 lost = hn::MulSub(radians, per_radian, product);
  const I32 phase = truncated(toward_zero(product, hn::Lt(lost, hn::Zero(df32))));
  store_bytes(hn::ShiftLeft<4>(hn::ShiftRight<kSineRowBits>(phase)), phases.row + i);
  store_bytes(hn::Xor(phase, hn::BroadcastSignBit(hn::ShiftLeft<8>(phase))), phases.offset + i);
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

HWY_INLINE F32 quadratic(U32 constant, U32 factors, U32 offset_and_square) {
  const I32 rise = paired_products(factors, offset_and_square);
  // The 38-bit sum, as 24 high bits and 14 low ones that are each exact as floats.
  const U32 coarse = hn::Add(constant, hn::BitCast(du32, hn::ShiftRight<12>(rise)));
  const U32 fine = hn::Add(hn::ShiftLeft<12>(constant), hn::BitCast(du32, rise));
  const F32 high = small_to_float(hn::And(coarse, splat32(0x7FFFFFFC)));
  const F32 low = small_to_float(hn::And(fine, splat32(0x3FFF)));
  const F32 sum = hn::MulAdd(high, splat(0x1p12F), low);
  const F32 size = toward_zero(sum, hn::Gt(hn::NegMulAdd(high, splat(0x1p12F), sum), low));
  return hn::Or(size, hn::BitCast(df32, hn::And(constant, splat32(0x80000000))));
}

HWY_INLINE SineCosine sine_unit(const Phases& phases, int i) {
  const U32 r0 = load_rows(du32, phases.row + i);
  const U32 r1 = load_rows(du32, phases.row + i + 1);
  const U32 r2 = load_rows(du32, phases.row + i + 2);
  const U32 r3 = load_rows(du32, phases.row + i + 3);
  const U32 sine02 = hn::InterleaveLower(du32, r0, r2);
  const U32 sine13 = hn::InterleaveLower(du32, r1, r3);
  const U32 cosine02 = hn::InterleaveUpper(du32, r0, r2);
  const U32 cosine13 = hn::InterleaveUpper(du32, r1, r3);
  const U32 offset = hn::Xor(hn::Load(du32, phases.offset + i), splat32(0x8000));
  const U32 squares = hn::Load(du32, phases.squares + i);
  return {quadratic(hn::InterleaveLower(du32, sine02, sine13),
                    hn::InterleaveUpper(du32, sine02, sine13), halves(offset, squares)),
          quadratic(hn::InterleaveLower(du32, cosine02, cosine13),
                    hn::InterleaveUpper(du32, cosine02, cosine13),
                    halves(squares, hn::Not(hn::ShiftLeft<16>(offset))))};
}
