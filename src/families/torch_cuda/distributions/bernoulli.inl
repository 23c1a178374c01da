// The vector form of bernoulli.hpp.

inline void one_word_lane(const Bernoulli& bernoulli, const uint32_t* words, int count,
                          uint8_t* out) {
  const auto one = static_cast<uint32_t>(encode_integer(1, bernoulli.dtype));
  const uint32_t threshold = bernoulli.threshold;
  with_unsigned_type(item_size(bernoulli.dtype), [=]<class T>(T) HWY_ATTR {
    for (int i = 0; i < count; i += kLanes32) {
      const auto hit = hn::Lt(hn::LoadU(du32, words + i), splat32(threshold));
      store_narrowed<T>(hn::IfThenElseZero(hit, splat32(one)), out + i * sizeof(T));
    }
  });
}

inline void two_word_lane(const Bernoulli& bernoulli, const uint32_t* a, const uint32_t* b,
                          int count, uint8_t* out) {
  const F64 p = splat(bernoulli.p);
  const U64 one = splat64(encode_integer(1, bernoulli.dtype));
  const int size = item_size(bernoulli.dtype);
  alignas(64) uint64_t hits[kTile];
  uint8_t* wide = size == 8 ? out : reinterpret_cast<uint8_t*>(hits);
  for (int i = 0; i < count; i += kLanes64) {
    const auto hit = hn::RebindMask(du64, hn::Lt(uniform64(a + i, b + i), p));
    store_bytes(hn::IfThenElseZero(hit, one), wide + 8 * i);
  }
  for (int i = 0; size != 8 && i < count; ++i) store_encoded(out + i * size, hits[i], size);
}
