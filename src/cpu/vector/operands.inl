// The steps of normal and bernoulli that take a tensor as a parameter.

inline void moments(DType dtype, const MomentLanes& mean, const MomentLanes& std, int count,
                    uint8_t* z) {
  with_format(dtype, [=]<class Format>(Format) HWY_ATTR {
    const auto at = [](const MomentLanes& moment, int byte) HWY_ATTR {
      return moment.values != nullptr ? Format::load(moment.values + byte) : splat(moment.number);
    };
    for (int byte = 0; byte < count * Format::kSize; byte += kLanes32 * Format::kSize) {
      const F32 scaled = Format::round(hn::Mul(Format::load(z + byte), at(std, byte)));
      Format::store(hn::Add(scaled, at(mean, byte)), z + byte);
    }
  });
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

inline bool all_within(const uint8_t* x, int count, float low, float high) {
  U32 outside = hn::Zero(du32);
  for (int i = 0; i < count; i += kLanes32) {
    const F32 v = load_bytes(df32, x + 4 * i);
    const auto inside = hn::And(hn::Ge(v, splat(low)), hn::Le(v, splat(high)));
    outside = hn::IfThenElse(hn::RebindMask(du32, inside), outside, splat32(1));
  }
  return hn::AllTrue(du32, hn::Eq(outside, hn::Zero(du32)));
}
