// The GPU's log2, exp2 and reciprocal units. Their sums have up to 42 bits, and are kept in 32-bit
// lanes by dropping low bits early, where that cannot change the result.

/// The segments of every second lane. As for the sine, loads beat gathers.
template <class D>
HWY_INLINE hn::Vec<D> load_segments(D d, const UnitSegment* table, const uint32_t* rows) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes == 2) {
    return hn::OddEven(hn::Set(d, load<uint64_t>(table + rows[2])),
                       hn::Set(d, load<uint64_t>(table + rows[0])));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_segments(half, table, rows + kLanes),
                       load_segments(half, table, rows));
  }
}

/// A unit's first steps for a tile of arguments: each one's segment and short square.
class UnitTile {
 public:
  struct Terms {
    U32 constant, slope;
    /// The curvature times the square.
    U32 bend;
  };

  /// `place(i)` has the segment in the bits above 16, and the place within it below.
  template <size_t Segments, class F>
  HWY_INLINE UnitTile(const std::array<UnitSegment, Segments>& table, int count, const F& place)
      : table_(table.data()) {
    const auto keep_row = [&](int i) HWY_ATTR {
      const U32 bits = place(i);
      store_bytes(hn::And(hn::ShiftRight<kSegmentBits>(bits), splat32(Segments - 1)), rows_ + i);
      return bits;
    };
    // The squarer takes two places a lane.
    constexpr int kSecond = 2 * kLanes32 <= kPad ? kLanes32 : 0;
    for (int i = 0; i < count; i += kLanes32 + kSecond) {
      const U32 first = keep_row(i);
      const U32 second = kSecond > 0 ? keep_row(i + kSecond) : first;
      const U32 two =
          truncated_squares(halves(hn::ShiftRight<1>(first), hn::ShiftLeft<15>(second)));
      store_bytes(hn::And(two, splat32(0xFFFF)), squares_ + i);
      store_bytes(hn::ShiftRight<16>(two), squares_ + i + kSecond);
    }
  }

  HWY_INLINE Terms at(int i) const {
    const U64 even = load_segments(du64, table_, rows_ + i);
    const U64 odd = load_segments(du64, table_, rows_ + i + 1);
    const U32 factors =
        hn::OddEven(hn::BitCast(du32, odd), hn::BitCast(du32, hn::ShiftRight<32>(even)));
    return {hn::OddEven(hn::BitCast(du32, hn::ShiftLeft<32>(odd)), hn::BitCast(du32, even)),
            hn::And(factors, splat32(0xFFFF)),
            hn::Mul(hn::ShiftRight<16>(factors), hn::Load(du32, squares_ + i))};
  }

 private:
  const UnitSegment* table_;
  alignas(64) uint32_t rows_[kTile];
  alignas(64) uint32_t squares_[kTile];
};

/// (slope * d + addend) / 2, for the 17 low bits d of a place. The product alone needs 33 bits.
HWY_INLINE U32 halved_line(U32 slope, U32 place, U32 addend) {
  const U32 odd =
      hn::BitCast(du32, hn::BroadcastSignBit(hn::BitCast(di32, hn::ShiftLeft<31>(place))));
  return hn::Add(hn::Mul(slope, hn::ShiftRight<16>(hn::ShiftLeft<15>(place))),
                 hn::ShiftRight<1>(hn::Add(hn::And(slope, odd), addend)));
}

/// For each vector of x in [2^-33, 1), calls f(its position, -log2_unit(x) * 2^36).
template <class F>
HWY_INLINE void scaled_negative_log2s(const float* x, int count, const F& f) {
  const auto bits_at = [=](int i) HWY_ATTR { return load_bytes(du32, x + i); };
  const UnitTile tile(kLog2Segments, count, bits_at);
  for (int i = 0; i < count; i += kLanes32) {
    const U32 bits = bits_at(i);
    const UnitTile::Terms terms = tile.at(i);
    const U32 rise =
        hn::ShiftRight<1>(hn::Sub(halved_line(terms.slope, bits, splat32(kLog2Bias)), terms.bend));
    // The magnitude is the complement of the sum: `coarse` and then 10 more bits.
    const U32 exponent = hn::ShiftLeft<26>(hn::ShiftRight<23>(bits));
    const U32 coarse = hn::Sub(hn::Sub(splat32((127U << 26) - 1), exponent),
                               hn::Add(terms.constant, hn::ShiftRight<10>(rise)));
    const F32 high = small_to_float(hn::ShiftRight<8>(coarse));
    const F32 low = small_to_float(
        hn::Or(hn::ShiftRight<14>(hn::ShiftLeft<24>(coarse)), hn::AndNot(rise, splat32(0x3FF))));
    const F32 sum = hn::MulAdd(high, splat(0x1p18F), low);
    f(i, toward_zero(sum, hn::Gt(hn::NegMulAdd(high, splat(0x1p18F), sum), low)));
  }
}

/// Turns what scaled_negative_log2s gives into -fast_log(x). The power of two is exact.
constexpr float kLogScale = kLn2 * 0x1p-36F;

/// For x in [2^-33, 1].
inline void log2s(const float* x, int count, float* out) {
  scaled_negative_log2s(x, count, [=](int i, F32 size) HWY_ATTR {
    const auto is_one = hn::Eq(load_bytes(df32, x + i), splat(1.0F));
    store_bytes(hn::IfThenZeroElse(is_one, hn::Mul(size, splat(-0x1p-36F))), out + i);
  });
}

inline void exp2s(const float* x, int count, float* out) {
  alignas(64) uint32_t fixed[kTile];
  const UnitTile tile(kExp2Segments, count, [&](int i) HWY_ATTR {
    const F32 given = load_bytes(df32, x + i);
    const F32 argument =
        hn::IfThenElse(hn::Lt(given, splat(-126.0F)), hn::Mul(given, splat(0.5F)), given);
    const F32 size = hn::Abs(argument);
    const F32 clamped = hn::IfThenElse(hn::Lt(size, splat(128.0F)), size, splat(128.0F));
    const U32 steps = hn::BitCast(du32, truncated(hn::Mul(clamped, splat(0x1p23F))));
    const auto whole = hn::Eq(hn::ShiftLeft<9>(steps), hn::Zero(du32));
    const U32 negated = hn::Sub(hn::Not(steps), hn::VecFromMask(du32, whole));
    const U32 result =
        hn::IfThenElse(hn::RebindMask(du32, hn::Lt(argument, hn::Zero(df32))), negated, steps);
    store_bytes(result, fixed + i);
    return result;
  });
  for (int i = 0; i < count; i += kLanes32) {
    const F32 given = load_bytes(df32, x + i);
    const U32 place = hn::Load(du32, fixed + i);
    const UnitTile::Terms terms = tile.at(i);
    const U32 rise = halved_line(terms.slope, place, hn::Add(terms.bend, splat32(kExp2Bias)));
    const U32 significand = hn::ShiftRight<2>(hn::Add(terms.constant, hn::ShiftRight<12>(rise)));
    // The significand's leading bit adds the last 1 to the exponent.
    const U32 exponent = hn::Add(hn::And(place, splat32(0xFF800000)), splat32(126U << 23));
    const auto too_small = hn::Lt(hn::BitCast(di32, exponent), hn::Zero(di32));
    const F32 power = hn::IfThenZeroElse(hn::RebindMask(df32, too_small),
                                         hn::BitCast(df32, hn::Add(exponent, significand)));
    const F32 factor = hn::IfThenElse(hn::Lt(given, splat(-126.0F)), power, splat(1.0F));
    store_bytes(hn::IfThenElse(hn::Eq(given, given), hn::Mul(power, factor), given), out + i);
  }
}

inline void reciprocals(const float* x, int count, float* out) {
  const UnitTile tile(kReciprocalSegments, count,
                      [=](int i) HWY_ATTR { return hn::ShiftLeft<1>(load_bytes(du32, x + i)); });
  for (int i = 0; i < count; i += kLanes32) {
    const U32 bits = load_bytes(du32, x + i);
    const UnitTile::Terms terms = tile.at(i);
    // Three more units of the constant keep what is taken from it positive. That rounds up.
    const U32 fall =
        hn::Add(hn::Sub(hn::Mul(terms.slope, hn::And(bits, splat32(0xFFFF))), terms.bend),
                splat32((4 << 13) - 1 - kReciprocalBias));
    const U32 significand =
        hn::ShiftRight<2>(hn::Sub(hn::Add(terms.constant, splat32(3)), hn::ShiftRight<13>(fall)));
    const U32 exponent = hn::Sub(splat32(252U << 23), hn::And(bits, splat32(0x7F800000)));
    store_bytes(hn::Add(exponent, significand), out + i);
  }
}
