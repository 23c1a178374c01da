// The vector form of uniform.hpp.

inline void one_word_lane(const Uniform& t, const uint32_t* words, int count, uint8_t* out) {
  with_format(t.dtype, [=]<class Format>(Format) HWY_ATTR {
    const F32 range = splat(static_cast<float>(t.range));
    const F32 low = splat(static_cast<float>(t.low));
    const F32 high = splat(static_cast<float>(t.high));
    for (int i = 0; i < count; i += kLanes32) {
      const F32 x = Format::round(hn::MulAdd(uniform32(words + i), range, low));
      Format::store(hn::IfThenElse(hn::Eq(x, high), low, x), out + i * Format::kSize);
    }
  });
}

inline void two_word_lane(const Uniform& t, const uint32_t* a, const uint32_t* b, int count,
                          uint8_t* out) {
  const F64 range = splat(t.range);
  const F64 low = splat(t.low);
  const F64 high = splat(t.high);
  for (int i = 0; i < count; i += kLanes64) {
    const F64 x = hn::MulAdd(uniform64(a + i, b + i), range, low);
    store_bytes(hn::IfThenElse(hn::Eq(x, high), low, x), out + 8 * i);
  }
}
