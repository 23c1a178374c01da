// The unit of math/rsqrt_unit.hpp, on vectors. It builds on units.inl.

inline void rsqrts(const float* x, int count, float* out) {
  const auto unbiased = [=](int i) HWY_ATTR {
    return hn::Sub(load_bytes(du32, x + i), hn::BitCast(du32, splat(1.0F)));
  };
  const UnitTile tile(kRsqrtSegments, count, unbiased);
  for (int i = 0; i < count; i += kLanes32) {
    const U32 place = unbiased(i);
    const UnitTile::Terms terms = tile.at(i);
    // Two more units of the constant keep what is taken from it positive. That rounds up.
    const U32 fall = hn::Sub(halved_line(terms.slope, place, splat32((3 << 14) - 1 - kRsqrtBias)),
                             hn::ShiftLeft<1>(terms.bend));
    const U32 significand =
        hn::ShiftRight<2>(hn::Sub(hn::Add(terms.constant, splat32(2)), hn::ShiftRight<13>(fall)));
    const auto is_power_of_four = hn::Eq(hn::ShiftLeft<8>(place), hn::Zero(du32));
    const I32 half_exponent = hn::ShiftRight<24>(hn::BitCast(di32, place));
    const I32 scale = hn::ShiftLeft<23>(hn::Sub(hn::Set(di32, 127 - 24), half_exponent));
    const F32 size =
        small_to_float(hn::IfThenElse(is_power_of_four, splat32(1 << 24), significand));
    store_bytes(hn::Mul(size, hn::BitCast(df32, scale)), out + i);
  }
}
