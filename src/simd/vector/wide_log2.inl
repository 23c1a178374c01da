// The log2 unit for arguments on both sides of 1, where the quicker log2s of units.inl has only
// those up to 1.

/// For x in [2^-63, 2^63].
inline void wide_log2s(const float* x, int count, float* out) {
  const UnitTile tile(kLog2Segments, count,
                      [=](int i) HWY_ATTR { return load_bytes(du32, x + i); });
  for (int i = 0; i < count; i += kLanes32) {
    const U32 bits = load_bytes(du32, x + i);
    const UnitTile::Terms terms = tile.at(i);
    const U32 rise = hn::Sub(halved_line(terms.slope, bits, splat32(kLog2Bias)), terms.bend);
    // The sum as a signed high part and 18 low bits, each of which a float holds exactly.
    const U32 rest =
        hn::Add(hn::ShiftLeft<10>(hn::And(terms.constant, splat32(0xFF))), hn::ShiftRight<1>(rise));
    const U32 exponent = hn::ShiftLeft<18>(hn::Sub(hn::ShiftRight<23>(bits), splat32(127)));
    const U32 upper =
        hn::Add(exponent, hn::Add(hn::ShiftRight<8>(terms.constant), hn::ShiftRight<18>(rest)));
    const U32 negative = hn::BitCast(du32, hn::BroadcastSignBit(hn::BitCast(di32, upper)));
    const F32 high = small_to_float(hn::Xor(upper, negative));
    const F32 low = small_to_float(hn::And(hn::Xor(rest, negative), splat32((1 << 18) - 1)));
    const F32 sum = hn::MulAdd(high, splat(0x1p18F), low);
    const F32 size = toward_zero(sum, hn::Gt(hn::NegMulAdd(high, splat(0x1p18F), sum), low));
    const F32 log = hn::CopySignToAbs(hn::Mul(size, splat(0x1p-36F)), hn::BitCast(df32, negative));
    store_bytes(hn::IfThenZeroElse(hn::Eq(hn::BitCast(df32, bits), splat(1.0F)), log), out + i);
  }
}
