// The vector form of uniform.hpp.

inline void one_word_lane(const Uniform& uniform, const uint32_t* words, int count, uint8_t* out) {
  with_format(uniform.dtype, [=]<class Format>(Format) HWY_ATTR {
    const F32 range = splat(static_cast<float>(uniform.range));
    const F32 low = splat(static_cast<float>(uniform.low));
    const F32 high = splat(static_cast<float>(uniform.high));
    for (int i = 0; i < count; i += kLanes32) {
      const F32 x = Format::round(hn::MulAdd(uniform32(words + i), range, low));
      Format::store(hn::IfThenElse(hn::Eq(x, high), low, x), out + i * Format::kSize);
    }
  });
}

inline void two_word_lane(const Uniform& uniform, const uint32_t* a, const uint32_t* b, int count,
                          uint8_t* out) {
  const F64 range = splat(uniform.range);
  const F64 low = splat(uniform.low);
  const F64 high = splat(uniform.high);
  for (int i = 0; i < count; i += kLanes64) {
    const F64 x = hn::MulAdd(uniform64(a + i, b + i), range, low);
    store_bytes(hn::IfThenElse(hn::Eq(x, high), low, x), out + 8 * i);
  }
}
