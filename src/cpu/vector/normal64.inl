// Box-Muller in float64. It follows log64 and sine_pi64 step by step.

HWY_INLINE F64 log64(F64 u) {
  // Adding 1023 to the exponent keeps every shift unsigned.
  const U64 bias = hn::BitCast(du64, splat(1.0));
  const U64 bits = hn::BitCast(du64, u);
  const U64 exponent = hn::ShiftRight<52>(hn::Sub(hn::Add(bits, bias), splat64(kSqrtHalfBits)));
  const F64 m = hn::BitCast(df64, hn::Sub(hn::Add(bits, bias), hn::ShiftLeft<52>(exponent)));
  const F64 e = hn::Sub(small_to_double(exponent), splat(1023.0));
  const F64 f = hn::Sub(m, splat(1.0));
  const F64 y = hn::Div(splat(1.0), hn::Add(m, splat(1.0)));
  const F64 g = hn::MulAdd(f, y, hn::Mul(f, y));
  const F64 s = hn::Mul(g, g);
  const F64 correction = hn::Mul(y, hn::NegMulAdd(g, f, hn::Mul(splat(2.0), hn::Sub(f, g))));
  const F64 low = hn::MulAdd(hn::Mul(s, horner(Log64Series{}, s)), g, correction);
  const F64 high = hn::MulAdd(e, splat(kLn2High), g);
  const F64 lost = hn::Sub(hn::NegMulAdd(e, splat(kLn2High), high), g);
  return hn::Add(high, hn::MulAdd(e, splat(kLn2Low), hn::Sub(low, lost)));
}

inline void normal64(const Normal& t, const LaneWords& words, int count, LaneOutputs out) {
  const F64 std = splat(t.std);
  const F64 mean = splat(t.mean);
  alignas(64) double radii[kTile];
  for (int i = 0; i < count; i += kLanes64) {
    const F64 log = log64(uniform64(words[0] + i, words[1] + i));
    hn::Store(hn::Sqrt(hn::Mul(splat(-2.0), log)), df64, radii + i);
  }
  for (int i = 0; i < count; i += kLanes64) {
    const F64 v = hn::MulAdd(join53(words[2] + i, words[3] + i), splat(0x1p-52), splat(0x1p-53));
    // The sum rounds 2v to an integer, which lands in its lowest bits.
    const F64 rounded = hn::MulAdd(v, splat(2.0), splat(0x1p52));
    const F64 rest = hn::NegMulAdd(hn::Sub(rounded, splat(0x1p52)), splat(0.5), v);
    const F64 x = hn::MulAdd(rest, splat(kPiHigh), hn::Mul(rest, splat(kPiLow)));
    const F64 s = hn::Mul(x, x);
    const F64 sine = hn::MulAdd(horner(Sine64Series{}, s), x, x);
    const F64 cosine = horner(Cosine64Series{}, s);
    for (int lane = 0; lane < 2; ++lane) {
      if (out[lane] == nullptr) continue;
      const U64 quadrant = hn::Add(hn::BitCast(du64, rounded), splat64(lane));
      const auto odd = hn::RebindMask(df64, hn::TestBit(quadrant, splat64(1)));
      const auto negative = hn::RebindMask(df64, hn::TestBit(quadrant, splat64(2)));
      const F64 size = hn::IfThenElse(odd, cosine, sine);
      const F64 unit = hn::IfThenElse(negative, hn::Sub(hn::Zero(df64), size), size);
      const F64 z = hn::Mul(hn::Load(df64, radii + i), unit);
      store_bytes(hn::MulAdd(z, std, mean), out[lane] + 8 * i);
    }
  }
}
