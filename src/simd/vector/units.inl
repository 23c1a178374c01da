// The GPU's log2, exp2 and reciprocal units. Their sums have up to 42 bits, and are kept in 32-bit
// lanes by dropping low bits early, where that cannot change the result.

/// The 8-byte rows of every second lane. As for the sine, loads beat gathers.
template <class D, class Row>
HWY_INLINE hn::Vec<D> load_alternate_rows(D d, const Row* table, const uint8_t* indices) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes == 2) {
    return hn::OddEven(hn::Set(d, load<uint64_t>(table + indices[8])),
                       hn::Set(d, load<uint64_t>(table + indices[0])));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_alternate_rows(half, table, indices + 4 * kLanes),
                       load_alternate_rows(half, table, indices));
  }
}

struct RowHalves {
  U32 constant, factors;
};

/// A lane's index is one byte, 4 bytes after its neighbour's.
template <class Row>
HWY_INLINE RowHalves look_up(const Row* table, const uint8_t* indices) {
  static_assert(sizeof(Row) == 8);
#if HWY_TARGET == HWY_AVX2
  // A load can fill the upper half of a block by itself, and one shuffle takes from two vectors.
  const auto block = [=](int lane) HWY_ATTR {
    const __m128i first = _mm_loadu_si64(table + indices[4 * lane]);
    return _mm_loadh_pi(_mm_castsi128_ps(first),
                        reinterpret_cast<const __m64*>(table + indices[4 * lane + 4]));
  };
  const __m256 lower = _mm256_set_m128(block(4), block(0));
  const __m256 upper = _mm256_set_m128(block(6), block(2));
  return {hn::BitCast(du32, F32{_mm256_shuffle_ps(lower, upper, 0x88)}),
          hn::BitCast(du32, F32{_mm256_shuffle_ps(lower, upper, 0xDD)})};
#else
  const U64 even = load_alternate_rows(du64, table, indices);
  const U64 odd = load_alternate_rows(du64, table, indices + 4);
  return {hn::OddEven(hn::BitCast(du32, hn::ShiftLeft<32>(odd)), hn::BitCast(du32, even)),
          hn::OddEven(hn::BitCast(du32, odd), hn::BitCast(du32, hn::ShiftRight<32>(even)))};
#endif
}

/// For each vector's position i, calls f(i, offset(i), the short square of its 17 low bits in the
/// high half of each lane).
template <class Offset, class F>
HWY_INLINE void for_each_square(int count, const Offset& offset, const F& f) {
  // The squarer takes two offsets in each lane.
  constexpr int kSecond = 2 * kLanes32 <= kPad ? kLanes32 : 0;
  for (int i = 0; i < count; i += kLanes32 + kSecond) {
    const U32 first = offset(i);
    const U32 second = kSecond > 0 ? offset(i + kSecond) : first;
    const U32 two = truncated_squares(halves(hn::ShiftRight<1>(first), hn::ShiftLeft<15>(second)));
    if constexpr (kSecond > 0) f(i, first, hn::ShiftLeft<16>(two));
    f(i + kSecond, second, two);
  }
}

/// The first steps of exp2 or the reciprocal for a tile: each argument's segment and short square.
class UnitTile {
 public:
  struct Terms {
    U32 constant, slope;
    /// The curvature times the square.
    U32 bend;
  };

  /// `offset(i)` has the segment in the bits above 16, and the offset within it below.
  template <size_t Segments, class F>
  HWY_INLINE UnitTile(const std::array<UnitSegment, Segments>& table, int count, const F& offset)
      : table_(table.data()) {
    for_each_square(count, offset, [&](int i, U32 bits, U32 square) HWY_ATTR {
      const U32 row = hn::And(hn::ShiftRight<kSegmentBits>(bits), splat32(Segments - 1));
      store_bytes(halves(row, square), rows_and_squares_ + 4 * i);
    });
  }

  HWY_INLINE Terms at(int i) const {
    const RowHalves row = look_up(table_, rows_and_squares_ + 4 * i);
    const U32 square = hn::ShiftRight<16>(load_bytes(du32, rows_and_squares_ + 4 * i));
    return {row.constant, hn::And(row.factors, splat32(0xFFFF)),
            hn::Mul(hn::ShiftRight<16>(row.factors), square)};
  }

 private:
  const UnitSegment* table_;
  alignas(64) uint8_t rows_and_squares_[4 * kTile];
};

/// (slope * d + addend) / 2, for the 17 low bits d of a offset. The product alone needs 33 bits.
HWY_INLINE U32 halved_line(U32 slope, U32 offset, U32 addend) {
  const U32 odd =
      hn::BitCast(du32, hn::BroadcastSignBit(hn::BitCast(di32, hn::ShiftLeft<31>(offset))));
  return hn::Add(hn::Mul(slope, hn::ShiftRight<16>(hn::ShiftLeft<15>(offset))),
                 hn::ShiftRight<1>(hn::Add(hn::And(slope, odd), addend)));
}

/// For each vector's position i, with x = argument(i) in [2^-33, 1), calls f(i, x, -log2_unit(x)
/// divided by kLog2Scale).
template <class Argument, class F>
HWY_INLINE void scaled_negative_log2s(int count, const Argument& argument, const F& f) {
  alignas(64) uint8_t arguments[4 * kTile];
  alignas(64) uint32_t offsets_and_squares[kTile];
  alignas(64) uint32_t highs[kTile];
  alignas(64) uint32_t lows[kTile];
  // In one loop, the chain of dependences would be too long for the CPU to overlap two vectors.
  const auto bits_at = [&](int i) HWY_ATTR { return load_bytes(du32, arguments + 4 * i); };
  for (int i = 0; i < count; i += kLanes32) store_bytes(argument(i), arguments + 4 * i);
  for_each_square(count, bits_at, [&](int i, U32 bits, U32 square) HWY_ATTR {
    store_bytes(halves(hn::Xor(bits, splat32(0x8000)), square), offsets_and_squares + i);
  });
  for (int i = 0; i < count; i += kLanes32) {
    const RowHalves row = look_up(kLog2Rows.data(), arguments + 4 * i + 2);
    const U32 base = hn::Sub(row.constant, hn::ShiftLeft<3>(bits_at(i)));
    const I32 rise = hn::Sub(paired_products(row.factors, hn::Load(du32, offsets_and_squares + i)),
                             hn::Set(di32, kLog2Bias + 1));
    store_bytes(hn::Add(base, hn::BitCast(du32, hn::ShiftRight<12>(rise))), highs + i);
    store_bytes(hn::Add(hn::ShiftLeft<12>(base), hn::BitCast(du32, rise)), lows + i);
  }
  for (int i = 0; i < count; i += kLanes32) {
    // The sum as 24 high bits and 20 low ones, of which the unit drops two.
    const F32 high = small_to_float(hn::ShiftRight<8>(hn::Load(du32, highs + i)));
    const F32 low = small_to_float(hn::And(hn::Load(du32, lows + i), splat32(0xFFFFC)));
    const F32 sum = hn::MulAdd(high, splat(0x1p20F), low);
    f(i, hn::BitCast(df32, bits_at(i)),
      toward_zero(sum, hn::Gt(hn::NegMulAdd(high, splat(0x1p20F), sum), low)));
  }
}

constexpr float kLog2Scale = 0x1p-38F;

/// For x in [2^-33, 1].
inline void log2s(const float* x, int count, float* out) {
  scaled_negative_log2s(
      count, [=](int i) HWY_ATTR { return load_bytes(df32, x + i); },
      [=](int i, F32 argument, F32 size) HWY_ATTR {
        const auto is_one = hn::Eq(argument, splat(1.0F));
        store_bytes(hn::IfThenZeroElse(is_one, hn::Mul(size, splat(-kLog2Scale))), out + i);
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
    const U32 offset = hn::Load(du32, fixed + i);
    const UnitTile::Terms terms = tile.at(i);
    const U32 rise = halved_line(terms.slope, offset, hn::Add(terms.bend, splat32(kExp2Bias)));
    const U32 significand = hn::ShiftRight<2>(hn::Add(terms.constant, hn::ShiftRight<12>(rise)));
    // The significand's leading bit adds the last 1 to the exponent.
    const U32 exponent = hn::Add(hn::And(offset, splat32(0xFF800000)), splat32(126U << 23));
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
