// Vector types, and loads, stores and conversions for every dtype. `hn` is Highway's namespace, and
// du32, df32 and the like are its tags for a vector of that type.

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<uint8_t> du8;
constexpr hn::ScalableTag<uint16_t> du16;
constexpr hn::ScalableTag<uint32_t> du32;
constexpr hn::ScalableTag<int32_t> di32;
constexpr hn::ScalableTag<uint64_t> du64;
constexpr hn::ScalableTag<float> df32;
constexpr hn::ScalableTag<double> df64;

using U16 = hn::Vec<hn::ScalableTag<uint16_t>>;
using U32 = hn::Vec<hn::ScalableTag<uint32_t>>;
using I32 = hn::Vec<hn::ScalableTag<int32_t>>;
using U64 = hn::Vec<hn::ScalableTag<uint64_t>>;
using F32 = hn::Vec<hn::ScalableTag<float>>;
using F64 = hn::Vec<hn::ScalableTag<double>>;

constexpr int kLanes32 = static_cast<int>(hn::MaxLanes(hn::ScalableTag<uint32_t>()));
constexpr int kLanes64 = kLanes32 / 2;
static_assert(kPad % kLanes32 == 0);

HWY_INLINE U32 splat32(uint32_t x) { return hn::Set(du32, x); }
HWY_INLINE U64 splat64(uint64_t x) { return hn::Set(du64, x); }
HWY_INLINE F32 splat(float x) { return hn::Set(df32, x); }
HWY_INLINE F64 splat(double x) { return hn::Set(df64, x); }

// Going through bytes makes any address valid.
template <class D>
HWY_INLINE hn::Vec<D> load_bytes(D d, const void* from) {
  return hn::BitCast(d,
                     hn::LoadU(hn::Repartition<uint8_t, D>(), static_cast<const uint8_t*>(from)));
}

template <class V>
HWY_INLINE void store_bytes(V v, void* to) {
  const hn::Repartition<uint8_t, hn::DFromV<V>> bytes;
  hn::StoreU(hn::BitCast(bytes, v), bytes, static_cast<uint8_t*>(to));
}

/// Stores each lane, which must fit, as an unsigned T.
template <class T>
HWY_INLINE void store_narrowed(U32 v, uint8_t* to) {
  if constexpr (sizeof(T) == 8) {
    const hn::Half<hn::ScalableTag<uint32_t>> half;
    store_bytes(hn::PromoteTo(du64, hn::LowerHalf(half, v)), to);
    store_bytes(hn::PromoteTo(du64, hn::UpperHalf(half, v)), to + 8 * kLanes64);
  } else if constexpr (sizeof(T) == 4) {
    store_bytes(v, to);
  } else if constexpr (HWY_TARGET == HWY_AVX2) {
    store_bytes(hn::DemoteTo(hn::Rebind<T, hn::ScalableTag<int32_t>>(), hn::BitCast(di32, v)), to);
  } else {
    store_bytes(hn::TruncateTo(hn::Rebind<T, hn::ScalableTag<uint32_t>>(), v), to);
  }
}

/// A mask as bits: bit i is lane i.
template <class M>
HWY_INLINE uint32_t bits_of(M mask) {
#if HWY_TARGET == HWY_AVX3
  return mask.raw;
#else
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(du32, mask, bytes);
  return bytes[0];
#endif
}

/// A vector with the low half of each lane from one vector and the high half from another.
HWY_INLINE U32 halves(U32 low, U32 high) {
#if HWY_TARGET == HWY_AVX2
  return U32{_mm256_blend_epi16(low.raw, high.raw, 0xAA)};
#elif HWY_TARGET == HWY_AVX3
  return U32{_mm512_ternarylogic_epi32(low.raw, high.raw, splat32(0xFFFF).raw, 0xE4)};
#else
  return U32(vbslq_u32(splat32(0xFFFF).raw, low.raw, high.raw));
#endif
}

HWY_INLINE U64 multiply_low_words(U64 a, U64 b) {
  return hn::MulEven(hn::BitCast(du32, a), hn::BitCast(du32, b));
}

/// Converts lanes that are below 2^31.
HWY_INLINE F32 small_to_float(U32 v) { return hn::ConvertTo(df32, hn::BitCast(di32, v)); }

/// Converts lanes that fit, toward zero. Highway's conversion takes three more steps to saturate.
HWY_INLINE I32 truncated(F32 v) {
#if HWY_TARGET == HWY_AVX3
  return I32{_mm512_cvttps_epi32(v.raw)};
#elif HWY_TARGET == HWY_AVX2
  return I32{_mm256_cvttps_epi32(v.raw)};
#else
  return hn::ConvertTo(di32, v);
#endif
}

/// Converts any lanes, and rounds to nearest.
HWY_INLINE F32 to_float(U32 v) {
  if constexpr (HWY_TARGET == HWY_AVX2) {
    // It has no unsigned conversion. Both halves are exact, so only their sum rounds.
    return hn::MulAdd(small_to_float(hn::ShiftRight<16>(v)), splat(0x1p16F),
                      small_to_float(hn::And(v, splat32(0xFFFF))));
  } else {
    return hn::ConvertTo(df32, v);
  }
}

/// Converts exactly, for lanes below 2^52.
HWY_INLINE F64 small_to_double(U64 v) {
  return hn::Sub(hn::Or(hn::BitCast(df64, v), splat(0x1p52)), splat(0x1p52));
}

HWY_INLINE U64 load_widened(const uint32_t* words) {
  return hn::PromoteTo(du64, hn::LoadU(hn::Half<hn::ScalableTag<uint32_t>>(), words));
}

struct SineCosine {
  F32 sine, cosine;
};

template <class V, class Real, auto Leading, auto... Rest>
HWY_INLINE V horner(Polynomial<Real, Leading, Rest...> /*coefficients*/, V x) {
  V sum = splat(bit_cast<Real>(Leading));
  ((sum = hn::MulAdd(sum, x, splat(bit_cast<Real>(Rest)))), ...);
  return sum;
}

// The float formats. A NaN that reaches them has no low payload bits for rounding to carry from:
// it is the hardware's default, a widened 16-bit one, or one that the operator made plain.

struct Float32 {
  static constexpr int kSize = 4;
  static HWY_INLINE F32 load(const uint8_t* from) { return load_bytes(df32, from); }
  static HWY_INLINE F32 round(F32 v) { return v; }
  static HWY_INLINE void store(F32 v, uint8_t* to) { store_bytes(v, to); }
};

struct Float16 {
  using Tag = hn::Rebind<hwy::float16_t, hn::ScalableTag<float>>;
  static constexpr int kSize = 2;
  static HWY_INLINE F32 load(const uint8_t* from) {
    return hn::PromoteTo(df32, load_bytes(Tag(), from));
  }
  static HWY_INLINE F32 round(F32 v) { return hn::PromoteTo(df32, hn::DemoteTo(Tag(), v)); }
  static HWY_INLINE void store(F32 v, uint8_t* to) { store_bytes(hn::DemoteTo(Tag(), v), to); }
};

// Highway 1.0.3 truncates to bfloat16, so this rounds by itself.
struct BFloat16 {
  using Tag = hn::Rebind<uint16_t, hn::ScalableTag<float>>;
  static constexpr int kSize = 2;
  /// Adds the rounding increment, so that the upper half of each lane is the bfloat16.
  static HWY_INLINE U32 nudged(F32 v) {
    const U32 bits = hn::BitCast(du32, v);
    const U32 odd = hn::And(hn::ShiftRight<16>(bits), splat32(1));
    return hn::Add(hn::Add(bits, splat32(0x7FFF)), odd);
  }
  static HWY_INLINE F32 load(const uint8_t* from) {
    return hn::BitCast(df32, hn::ShiftLeft<16>(hn::PromoteTo(du32, load_bytes(Tag(), from))));
  }
  static HWY_INLINE F32 round(F32 v) {
    return hn::BitCast(df32, hn::And(nudged(v), splat32(0xFFFF0000)));
  }
  static HWY_INLINE void store(F32 v, uint8_t* to) {
    store_narrowed<uint16_t>(hn::ShiftRight<16>(nudged(v)), to);
  }
};

template <class F>
HWY_INLINE void with_format(DType dtype, const F& f) {
  if (dtype == DType::Float16) return f(Float16());
  if (dtype == DType::BFloat16) return f(BFloat16());
  return f(Float32());
}

/// Stores value(i) for each vector's position i, in a float dtype of up to 32 bits.
template <class F>
HWY_INLINE void store_floats(DType dtype, int count, uint8_t* out, const F& value) {
  with_format(dtype, [&]<class Format>(Format) HWY_ATTR {
    for (int i = 0; i < count; i += kLanes32) Format::store(value(i), out + i * Format::kSize);
  });
}
