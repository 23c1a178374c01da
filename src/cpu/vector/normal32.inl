// Box-Muller in float32, with the GPU's logarithm and sine unit. It runs as several short passes
// over a tile: one fused loop has too long a chain of dependences, and too many constants.

/// The logarithms of kPad values. Horner's rule is one long chain, so the vectors take each step of
/// it together.
template <auto Leading, auto... Rest>
HWY_INLINE void store_logs(Polynomial<float, Leading, Rest...> /*series*/, const float* u,
                           float* out) {
  constexpr int kVectors = kPad / kLanes32;
  U32 exponent[kVectors];
  F32 m[kVectors];
  F32 sum[kVectors];
  for (int v = 0; v < kVectors; ++v) {
    const U32 bits = load_bytes(du32, u + v * kLanes32);
    exponent[v] = hn::And(hn::Sub(bits, splat32(kTwoThirdsBits)),
                          splat32(static_cast<uint32_t>(kExponentMask32)));
    m[v] = hn::Sub(hn::BitCast(df32, hn::Sub(bits, exponent[v])), splat(1.0F));
    sum[v] = splat(bit_cast<float>(Leading));
  }
#pragma GCC unroll 8
  for (const uint32_t coefficient : {static_cast<uint32_t>(Rest)...}) {
    for (int v = 0; v < kVectors; ++v)
      sum[v] = hn::MulAdd(sum[v], m[v], splat(bit_cast<float>(coefficient)));
  }
  for (int v = 0; v < kVectors; ++v) {
    const F32 fraction = hn::MulAdd(hn::Mul(sum[v], m[v]), m[v], m[v]);
    const F32 e = hn::ConvertTo(df32, hn::BitCast(di32, exponent[v]));
    store_bytes(hn::MulAdd(e, splat(kLn2 * 0x1p-23F), fraction), out + v * kLanes32);
  }
}

inline void logs(const float* u, int count, float* out) {
  for (int i = 0; i < count; i += kPad) store_logs(Log32Series{}, u + i, out + i);
}

template <class Format, bool Sine, bool Cosine>
HWY_INLINE void store_normals(const Normal& t, const float* log, const Phases& phases, int count,
                              uint8_t* sines, uint8_t* cosines) {
  const F32 std = splat(static_cast<float>(t.std));
  const F32 mean = splat(static_cast<float>(t.mean));
  for (int i = 0; i < count; i += kLanes32) {
    const SineCosine unit = sine_unit(phases, i);
    // The root has a slow unit of its own, so it costs least in the longest pass. A power of two
    // passes through it and the last product without rounding.
    const F32 radius =
        hn::Sqrt(hn::Mul(hn::Load(df32, log + i), splat(-2 * kSineScale * kSineScale)));
    if constexpr (Sine) {
      Format::store(hn::MulAdd(hn::Mul(radius, unit.sine), std, mean), sines + i * Format::kSize);
    }
    if constexpr (Cosine) {
      Format::store(hn::MulAdd(hn::Mul(radius, unit.cosine), std, mean),
                    cosines + i * Format::kSize);
    }
  }
}

/// Two lanes from two words. Either output may be null.
inline void normal32(const Normal& t, const uint32_t* a, const uint32_t* b, int count,
                     uint8_t* sines, uint8_t* cosines) {
  alignas(64) float log[kTile];
  Phases phases;
  for (int i = 0; i < count; i += kLanes32) {
    hn::Store(uniform32(a + i), df32, log + i);
    const F32 word = to_float(hn::LoadU(du32, b + i));
    store_phase(hn::MulAdd(word, splat(kRadiansPerWord), splat(kRadiansPerWord / 2)), phases, i);
  }
  logs(log, count, log);
  store_squares(phases, count, cosines != nullptr);
  with_format(t.dtype, [&]<class Format>(Format) HWY_ATTR {
    if (cosines == nullptr) {
      store_normals<Format, true, false>(t, log, phases, count, sines, cosines);
    } else if (sines == nullptr) {
      store_normals<Format, false, true>(t, log, phases, count, sines, cosines);
    } else {
      store_normals<Format, true, true>(t, log, phases, count, sines, cosines);
    }
  });
}
