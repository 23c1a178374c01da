// The two steps of bernoulli with a tensor p.

inline void uniforms(const LaneWords& words, int count, float* out) {
  for (int i = 0; i < count; i += kLanes32) {
    hn::StoreInterleaved4(uniform32(words[0] + i), uniform32(words[1] + i), uniform32(words[2] + i),
                          uniform32(words[3] + i), df32, out + 4 * i);
  }
}

inline void at_most(const float* u, const uint8_t* p, int count, DType dtype, uint8_t* out) {
  with_unsigned_type(item_size(dtype), [=]<class T>(T) HWY_ATTR {
    const U32 one = splat32(static_cast<uint32_t>(encode_integer(1, dtype)));
    for (int i = 0; i < count; i += kLanes32) {
      const auto hit = hn::Le(hn::LoadU(df32, u + i), load_bytes(df32, p + 4 * i));
      store_narrowed<T>(hn::IfThenElseZero(hn::RebindMask(du32, hit), one), out + i * sizeof(T));
    }
  });
}
