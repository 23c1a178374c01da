// The functions of values.hpp, on vectors.

HWY_INLINE F32 uniforms_of(U32 words) {
  const I32 bits = hn::BitCast(di32, words);
  return hn::Mul(hn::ConvertTo(df32, hn::Xor(bits, hn::BroadcastSignBit(bits))),
                 splat(kUniformScale));
}

HWY_INLINE SineCosine polynomial_sines(F32 radians) {
  // The sum rounds to an integer, which lands in its lowest bits.
  const F32 rounded = hn::Add(hn::Mul(radians, splat(kQuadrantsPerRadian)), splat(0x1p23F));
  const F32 quadrants = hn::Sub(rounded, splat(0x1p23F));
  F32 t = hn::MulAdd(quadrants, splat(kQuadrantHigh), radians);
  t = hn::MulAdd(quadrants, splat(kQuadrantMiddle), t);
  t = hn::MulAdd(quadrants, splat(kQuadrantLow), t);
  const F32 s = hn::Mul(t, t);
  const F32 even = hn::MulAdd(horner(SineSeries{}, s), hn::MulAdd(s, t, hn::Zero(df32)), t);
  const F32 odd = horner(CosineSeries{}, s);
  const auto in = [&](U32 quadrant) HWY_ATTR {
    const F32 y =
        hn::IfThenElse(hn::RebindMask(df32, hn::TestBit(quadrant, splat32(1))), odd, even);
    return hn::IfThenElse(hn::RebindMask(df32, hn::TestBit(quadrant, splat32(2))),
                          hn::Sub(hn::Zero(df32), y), y);
  };
  const U32 quadrant = hn::BitCast(du32, rounded);
  return {in(quadrant), in(hn::Add(quadrant, splat32(1)))};
}

/// The normals of two rows of words. `sines` may be null.
inline void store_normals(const uint32_t* a, const uint32_t* b, int count, uint8_t* cosines,
                          uint8_t* sines) {
  alignas(64) float squares[kTile];
  for (int i = 0; i < count; i += kLanes32)
    store_bytes(hn::Max(uniforms_of(load_bytes(du32, a + i)), splat(kSmallestUniform)),
                squares + i);
  logs(squares, count, squares);
  // The stores begin here, in a loop that is long enough to hide their wait for memory.
  for (int i = 0; i < count; i += kLanes32) {
    store_bytes(hn::Mul(hn::Load(df32, squares + i), splat(-2.0F)), squares + i);
    const SineCosine unit =
        polynomial_sines(hn::Mul(uniforms_of(load_bytes(du32, b + i)), splat(kRadiansPerTurn)));
    store_bytes(unit.cosine, cosines + 4 * i);
    if (sines != nullptr) store_bytes(unit.sine, sines + 4 * i);
  }
  for_each_root(squares, count, [=](int i, F32 radius) HWY_ATTR {
    store_bytes(hn::Mul(radius, load_bytes(df32, cosines + 4 * i)), cosines + 4 * i);
    if (sines != nullptr)
      store_bytes(hn::Mul(radius, load_bytes(df32, sines + 4 * i)), sines + 4 * i);
  });
}

inline void from_words(Distribution distribution, const uint32_t* word0, const uint32_t* word1,
                       int count, float* out) {
  if (distribution == Distribution::Normal)
    return store_normals(word0, word1, count, reinterpret_cast<uint8_t*>(out), nullptr);
  for (int i = 0; i < count; i += kLanes32)
    store_bytes(uniforms_of(load_bytes(du32, word0 + i)), out + i);
}
