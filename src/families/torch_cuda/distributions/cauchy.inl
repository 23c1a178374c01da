// The vector form of cauchy.hpp.

inline void one_word_lane(const Cauchy& cauchy, const uint32_t* words, int count, uint8_t* out) {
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
  store_floats(cauchy.dtype, count, out,
               [&, sigma = cauchy.sigma, median = cauchy.median](int i) HWY_ATTR {
                 const F32 size = hn::Mul(hn::Load(df32, sines + i), hn::Load(df32, secants + i));
                 return hn::MulAdd(hn::CopySignToAbs(size, hn::Load(df32, angles + i)),
                                   splat(sigma), splat(median));
               });
}
