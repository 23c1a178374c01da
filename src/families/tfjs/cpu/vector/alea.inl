// Alea on vectors.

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
