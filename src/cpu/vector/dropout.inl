// Dropout in two steps that meet in the L1 cache: draws to packed bits, and bits times elements.

inline void keep_planes(const Row& row, uint32_t threshold, Prefetch ahead, BitPlanes& out) {
  RowWords source(row);
  const U32 limit = splat32(threshold);
  for (int i = 0, count = row.count; i < count; i += kPad) {
    for (int byte = 0; byte < ahead.step; byte += 64) {
      __builtin_prefetch(ahead.input + byte);
      __builtin_prefetch(ahead.output + byte);
    }
    ahead.input += ahead.step;
    ahead.output += ahead.step;
    uint32_t bits[4] = {};
    for (int j = 0; j < kPad; j += kLanes32) {
      const WordVectors words = source.next();
      for (int w = 0; w < 4; ++w) bits[w] |= bits_of(hn::Lt(words.word[w], limit)) << j;
    }
    for (int w = 0; w < 4; ++w) store(out.plane[w] + i / 8, static_cast<uint16_t>(bits[w]));
  }
}

/// Lanes `first` onward of kPad packed bits, as a choice between two factors.
template <class V>
HWY_INLINE V select_by_bits(uint16_t bits, int first, V kept, V dropped) {
  const hn::DFromV<V> d;
  const hn::RebindToUnsigned<hn::DFromV<V>> du;
  using Lane = hn::TFromD<decltype(du)>;
  static constexpr Lane kBit[kPad] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                      0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
  const auto set = hn::TestBit(hn::Set(du, bits), hn::LoadU(du, kBit + first));
  return hn::IfThenElse(hn::RebindMask(d, set), kept, dropped);
}

inline void apply_mask(DType dtype, const uint8_t* x, const uint8_t* bits, int count, double scale,
                       uint8_t* y) {
  if (dtype == DType::Float64) {
    for (int i = 0; i < count; i += kPad) {
      const auto group = load<uint16_t>(bits + i / 8);
      for (int j = 0; j < kPad; j += kLanes64) {
        const F64 factor = select_by_bits(group, j, splat(scale), splat(0 * scale));
        store_bytes(hn::Mul(load_bytes(df64, x + 8 * (i + j)), factor), y + 8 * (i + j));
      }
    }
    return;
  }
  with_format(dtype, [=]<class Format>(Format) HWY_ATTR {
    const F32 kept = splat(static_cast<float>(scale));
    const F32 dropped = splat(0 * static_cast<float>(scale));
    for (int i = 0; i < count; i += kPad) {
      const auto group = load<uint16_t>(bits + i / 8);
      for (int j = 0; j < kPad; j += kLanes32) {
        const int byte = (i + j) * Format::kSize;
        Format::store(hn::Mul(Format::load(x + byte), select_by_bits(group, j, kept, dropped)),
                      y + byte);
      }
    }
  });
}

/// A vector of generators, each far from the others, that collects its results bit by bit.
struct AleaLanes {
  U64 x0, x1, x2, carry, below;

  static HWY_INLINE AleaLanes of(const Alea* states) {
    return {field(states, &Alea::x0), field(states, &Alea::x1), field(states, &Alea::x2),
            field(states, &Alea::carry), hn::Zero(du64)};
  }

  static HWY_INLINE U64 field(const Alea* states, uint32_t Alea::*member) {
    uint32_t words[kLanes64];
    for (int lane = 0; lane < kLanes64; ++lane) words[lane] = states[lane].*member;
    return load_widened(words);
  }

  HWY_INLINE void step(U64 threshold) {
    const U64 t = hn::Add(multiply_low_words(x0, splat64(kAleaMultiplier)), carry);
    const U64 draw = hn::And(t, splat64(0xFFFFFFFF));
    const U64 borrow = hn::And(hn::Sub(draw, threshold), splat64(uint64_t{1} << 63));
    *this = {x1, x2, t, hn::ShiftRight<32>(t), hn::Or(hn::ShiftRight<1>(below), borrow)};
  }

  HWY_INLINE void store_bits(uint8_t* to, int lane_bytes) const {
    alignas(64) uint64_t words[kLanes64];
    hn::Store(hn::Not(below), du64, words);
    for (int lane = 0; lane < kLanes64; ++lane) store(to + lane * lane_bytes, words[lane]);
  }
};

inline void alea_bits(const std::array<Alea, kAleaLanes>& states, int steps, int64_t threshold,
                      uint8_t* bits) {
  const U64 limit = splat64(static_cast<uint64_t>(threshold));
  const int lane_bytes = steps / 8;
  for (int first = 0; first < kAleaLanes; first += 2 * kLanes64) {
    AleaLanes a = AleaLanes::of(states.data() + first);
    AleaLanes b = AleaLanes::of(states.data() + first + kLanes64);
    for (int byte = 0; byte < lane_bytes; byte += 8) {
#pragma GCC unroll 16
      for (int i = 0; i < 64; ++i) {
        a.step(limit);
        b.step(limit);
      }
      a.store_bits(bits + first * lane_bytes + byte, lane_bytes);
      b.store_bits(bits + (first + kLanes64) * lane_bytes + byte, lane_bytes);
    }
  }
}
