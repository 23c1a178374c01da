// What the samplers' vector forms share. A sampler tries all of a tile at once, and then goes on
// with only the places that are still pending, moved together so that they fill whole vectors.

template <class T>
HWY_INLINE auto load_lanes(const T* from) {
  return hn::LoadU(hn::ScalableTag<T>(), from);
}

template <class T>
constexpr int kLanesOf = sizeof(T) == 8 ? kLanes64 : kLanes32;

/// As many values as a vector of Real has. Floats are widened.
template <class Real, class T>
HWY_INLINE auto load_as(const T* from) {
  if constexpr (sizeof(Real) == sizeof(T)) {
    return load_lanes(from);
  } else {
    return hn::PromoteTo(df64, hn::LoadU(hn::Half<hn::ScalableTag<float>>(), from));
  }
}

HWY_INLINE void store_rounded(F64 v, double* to) { store_bytes(v, to); }

HWY_INLINE void store_rounded(F64 v, float* to) {
  store_bytes(hn::DemoteTo(hn::Half<hn::ScalableTag<float>>(), v), to);
}

/// A value for each place of a tile.
template <class T>
struct Column {
  alignas(64) T values[kTile];

  operator T*() { return values; }
  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(values); }
  HWY_INLINE auto at(int i) const { return load_lanes(values + i); }
  HWY_INLINE F64 wide(int i) const { return load_as<double>(values + i); }
};

/// Some places of a tile, in ascending order.
class Places {
 public:
  /// Those below `count` whose lane is set in `mask(the vector's position)`, a mask of lanes of T.
  template <class T, class F>
  static HWY_INLINE Places where(int count, const F& mask) {
    Places found;
    uint32_t* end = found.places_;
    for (int i = 0; i < count; i += kLanesOf<T>) {
      if constexpr (sizeof(T) == 4) {
        const auto chosen = hn::RebindMask(du32, mask(i));
        hn::StoreU(hn::Compress(hn::Add(hn::Iota(du32, 0), splat32(i)), chosen), du32, end);
        end += hn::CountTrue(du32, chosen);
      } else {
        uint8_t bytes[8] = {};
        hn::StoreMaskBits(df64, mask(i), bytes);
        for (uint32_t bits = bytes[0]; bits != 0; bits &= bits - 1)
          *end++ = i + std::countr_zero(bits);
      }
    }
    while (end != found.places_ && end[-1] >= static_cast<uint32_t>(count)) --end;
    found.count_ = static_cast<int>(end - found.places_);
    std::fill_n(end, kPad, found.count_ == 0 ? 0 : found.places_[0]);
    return found;
  }

  /// Those whose value is NaN.
  template <class T>
  static Places unsettled(const T* values, int count) {
    return where<T>(count, [=](int i) HWY_ATTR {
      return hn::Not(hn::Eq(load_lanes(values + i), load_lanes(values + i)));
    });
  }

  int count() const { return count_; }
  /// The count, filled up to whole vectors. The lanes beyond the count repeat the first.
  int lanes() const { return padded(count_); }
  const uint32_t* begin() const { return places_; }
  const uint32_t* end() const { return places_ + count_; }

  /// Puts the values at these places side by side. `to` may be `from`.
  template <class T>
  HWY_NOINLINE void gather(const T* from, T* to) const {
    if (count_ == 0) return;
    if (is_prefix()) {
      std::memmove(to, from, count_ * sizeof(T));
    } else {
      for (int i = 0, count = count_; i < count; ++i) to[i] = from[places_[i]];
    }
    std::fill(to + count_, to + lanes(), T{to[0]});
  }

  /// gather(), in place.
  template <class... Columns>
  void pack(Columns&... columns) const {
    (gather(columns + 0, columns + 0), ...);
  }

  /// Puts values that lie side by side back in their places.
  template <class T>
  HWY_NOINLINE void scatter(const T* from, T* to) const {
    if (is_prefix()) {
      std::copy_n(from, count_, to);
    } else {
      for (int i = 0, count = count_; i < count; ++i) to[places_[i]] = from[i];
    }
  }

  /// Keeps those places whose result is NaN, and packs the columns alike. The results and the
  /// columns have a value for each of these places, side by side.
  template <class... Columns>
  void keep_unsettled(const float* results, Columns&... columns) {
    const Places kept = unsettled(results, count_);
    kept.pack(places_, columns...);
    count_ = kept.count_;
  }

 private:
  bool is_prefix() const {
    return count_ == 0 || places_[count_ - 1] == static_cast<uint32_t>(count_ - 1);
  }

  int count_ = 0;
  uint32_t places_[kTile + kPad];
};

/// For the threads of a row at `places`, the block that has word `used` of each.
inline void philox_of(const Row& row, const uint32_t* places, const uint32_t* used, int count,
                      WordTile& out) {
  const RoundKeys keys(row.seed);
  for (int i = 0; i < count; i += RowWords::kThreads) {
    Counters chains[4];
    for (int chain = 0; chain < 4; ++chain) {
      const int from = std::min(i + chain * kLanes32, count - kLanes32);
      const U32 blocks = hn::ShiftRight<2>(load_lanes(used + from));
      const U32 low = hn::Add(splat32(low_word(row.block)), blocks);
      const U32 carry = hn::VecFromMask(du32, hn::Lt(low, blocks));
      chains[chain] = {low, traded(hn::Sub(splat32(high_word(row.block)), carry)),
                       hn::Add(splat32(low_word(row.first_thread)), load_lanes(places + from)),
                       splat32(high_word(row.first_thread))};
    }
    run_rounds<kPhiloxRounds>(keys, chains);
    for (int chain = 0; chain < 4; ++chain) {
      for (int w = 0; w < 4; ++w)
        store_bytes(chains[chain].word(w), out.word[w] + i + chain * kLanes32);
    }
  }
}
