// The vector form of binomial.hpp.

HWY_INLINE F32 binomial_uniform(U32 words) {
  return hn::Mul(small_to_float(hn::And(words, splat32(0xFFFFFF))), splat(0x1p-24F));
}

/// Binomial::by_waiting, with bounds on the waiting times that are wider than any error of theirs.
/// Where the bounds disagree, the definition decides.
inline void binomials_by_waiting(const SamplerTile<float>& tile, const Places& places,
                                 const float* chances) {
  constexpr float kSlack = 0x1p-19F;
  Column<float> ns, ps, scales, shortest, longest, successes;
  Column<uint32_t> used;
  places.gather(tile.parameters[0], ns.values);
  places.gather(chances, ps.values);
  places.gather(tile.used, used.values);
  for (int i = 0; i < places.lanes(); i += kLanes32)
    store_bytes(hn::Sub(splat(1.0F), ps.at(i)), scales + i);
  logs(scales, places.lanes(), scales);
  for (int i = 0; i < places.lanes(); i += kLanes32) {
    // The ratio makes up for the rounding of 1 - p.
    const F32 rounded = hn::Sub(splat(1.0F), hn::Sub(splat(1.0F), ps.at(i)));
    const F32 ratio =
        hn::IfThenElse(hn::Eq(rounded, splat(0.0F)), splat(-1.0F), hn::Div(rounded, scales.at(i)));
    store_bytes(hn::Div(ratio, ps.at(i)), scales + i);
    for (float* sums : {shortest + i, longest + i, successes + i}) store_bytes(splat(0.0F), sums);
  }

  // Few threads go on together, since all draw until the last of them is done.
  for (int first = 0; first < places.lanes(); first += RowWords::kThreads) {
    const int count = std::min(RowWords::kThreads, places.lanes() - first);
    for (bool goes_on = true; goes_on;) {
      goes_on = false;
      WordTile words;
      philox_of(tile.row, places.begin() + first, used + first, count, words);
      alignas(64) float log[4][RowWords::kThreads];
      for (int w = 0; w < 4; ++w) {
        for (int j = 0; j < count; j += kLanes32)
          store_bytes(binomial_uniform(load_lanes(words.word[w] + j)), log[w] + j);
        logs(log[w], count, log[w]);
      }
      for (int j = 0, i = first; j < count; j += kLanes32, i += kLanes32) {
        const F32 n = ns.at(i);
        const F32 low_scale = hn::Mul(scales.at(i), splat(1 - kSlack));
        const F32 high_scale = hn::Mul(scales.at(i), splat(1 + kSlack));
        const F32 start = small_to_float(hn::And(used.at(i), splat32(3)));
        F32 low = shortest.at(i);
        F32 high = longest.at(i);
        F32 read = splat(0.0F);
        for (int w = 0; w < 4; ++w) {
          const auto reads = hn::And(hn::Le(high, n), hn::Le(start, splat(static_cast<float>(w))));
          // log32 gives about -88 for 0, and at least -17 for any other of these numbers.
          const F32 raw = load_lanes(log[w] + j);
          const F32 size = hn::IfThenElse(hn::Lt(raw, splat(-20.0F)), splat(-INFINITY), raw);
          low = hn::Add(low, hn::IfThenElseZero(reads, hn::Ceil(hn::Mul(size, low_scale))));
          high = hn::Add(high, hn::IfThenElseZero(reads, hn::Ceil(hn::Mul(size, high_scale))));
          read = hn::Add(read, hn::IfThenElseZero(reads, splat(1.0F)));
        }
        goes_on = goes_on || !hn::AllFalse(df32, hn::Le(high, n));
        store_bytes(low, shortest + i);
        store_bytes(high, longest + i);
        store_bytes(hn::Add(successes.at(i), read), successes + i);
        store_bytes(hn::Add(used.at(i), hn::BitCast(du32, truncated(read))), used + i);
      }
    }
  }
  for (int i = 0; i < places.count(); ++i) {
    if (shortest[i] <= ns[i]) continue;
    // The last word that a thread read is no success.
    tile.out[places.begin()[i]] = successes[i] - 1;
    tile.used[places.begin()[i]] = used[i];
  }
}

/// Binomial::stirling_tail, in place.
inline void stirling_tails(float* j, int count) {
  Column<float> squares, series;
  for (int i = 0; i < count; i += kLanes32) {
    const F32 next = hn::Add(load_lanes(j + i), splat(1.0F));
    store_bytes(next, series + i);
    store_bytes(hn::Mul(next, next), squares + i);
  }
  for (int i = 0; i < count; i += kLanes64) {
    const F64 square = squares.wide(i);
    const F64 inner = hn::Sub(splat(1.0 / 360), hn::Div(splat(1.0 / 1260), square));
    store_rounded(hn::Div(hn::Sub(splat(1.0 / 12), hn::Div(inner, square)), series.wide(i)),
                  series + i);
  }
  for (const uint32_t place : Places::where<float>(count, [=](int i) HWY_ATTR {
         return hn::Lt(load_lanes(j + i), splat(float{Binomial::kTabulatedTails}));
       }))
    series[place] = Binomial::stirling_tail(j[place]);
  std::copy_n(series.values, count, j);
}

/// One round of Binomial::by_rejection, for places that lie side by side.
class BinomialRound {
 public:
  /// Takes the two uniform numbers of each place.
  HWY_INLINE BinomialRound(const Row& row, const Places& places, const uint32_t* used) {
    WordTile words;
    philox_of(row, places.begin(), used, places.lanes(), words);
    bool straddles = false;
    for (int i = 0; i < places.lanes(); i += kLanes32) {
      const U32 position = load_lanes(used + i);
      const auto word = [&](int w) HWY_ATTR { return load_lanes(words.word[w % 4] + i); };
      const auto odd = hn::TestBit(position, splat32(1));
      const auto upper = hn::TestBit(position, splat32(2));
      for (int w = 0; w < 2; ++w) {
        const U32 chosen = hn::IfThenElse(upper, hn::IfThenElse(odd, word(w + 3), word(w + 2)),
                                          hn::IfThenElse(odd, word(w + 1), word(w)));
        store_bytes(binomial_uniform(chosen), (w == 0 ? us_ : vs_) + i);
      }
      straddles = straddles || !hn::AllFalse(du32, hn::And(odd, upper));
    }
    if (!straddles) return;
    Column<uint32_t> next;
    for (int i = 0; i < places.lanes(); i += kLanes32)
      store_bytes(hn::Add(load_lanes(used + i), splat32(1)), next + i);
    philox_of(row, places.begin(), next, places.lanes(), words);
    for (int i = 0; i < places.lanes(); i += kLanes32) {
      const auto is_first = hn::Eq(hn::And(next.at(i), splat32(3)), splat32(0));
      const F32 v = binomial_uniform(load_lanes(words.word[0] + i));
      store_bytes(hn::IfThenElse(hn::RebindMask(df32, is_first), v, vs_.at(i)), vs_ + i);
    }
  }

  /// Gives each accepted count, and NaN for the others.
  void decide(const float* ns, const float* ps, int count, float* out) {
    Column<float> boxes;
    for (int i = 0; i < count; i += kLanes32) {
      const F32 p = load_lanes(ps + i);
      const F32 variance = hn::Mul(hn::Mul(load_lanes(ns + i), p), hn::Sub(splat(1.0F), p));
      store_bytes(hn::Sqrt(variance), deviations_ + i);
    }
    for (int i = 0; i < count; i += kLanes64)
      store_rounded(hn::MulAdd(deviations_.wide(i), splat(2.53), splat(1.15)), bs_ + i);
    for (int i = 0; i < count; i += kLanes64) {
      const F64 base = hn::MulAdd(bs_.wide(i), splat(0.0248), splat(-0.0873));
      store_rounded(hn::MulAdd(load_as<double>(ps + i), splat(0.01), base), as_ + i);
      store_rounded(hn::Sub(splat(0.92), hn::Div(splat(4.2), bs_.wide(i))), boxes + i);
    }
    const Places outside_box = Places::where<float>(count, [&](int i) HWY_ATTR {
      const F32 n = load_lanes(ns + i);
      const F32 u = hn::Sub(us_.at(i), splat(0.5F));
      const F32 w = hn::Sub(splat(0.5F), hn::Abs(u));
      const F32 width = hn::Add(hn::Div(hn::Add(as_.at(i), as_.at(i)), w), bs_.at(i));
      const F32 k = hn::Floor(hn::MulAdd(u, width, hn::MulAdd(n, load_lanes(ps + i), splat(0.5F))));
      const auto is_count = hn::And(hn::Ge(k, splat(0.0F)), hn::Le(k, n));
      const auto in_box = hn::And(hn::Ge(w, splat(0.07F)), hn::Le(vs_.at(i), boxes.at(i)));
      store_bytes(w, ws_ + i);
      store_bytes(k, ks_ + i);
      store_bytes(hn::IfThenElse(hn::And(is_count, in_box), k, splat(NAN)), out + i);
      return hn::AndNot(in_box, is_count);
    });
    outside_box.pack(vs_, ws_, ks_, as_, bs_, deviations_);
    outside_box.gather(ns, ns_.values);
    outside_box.gather(ps, ps_.values);
    test_by_logarithms(outside_box.lanes());
    outside_box.scatter(ks_.values, out);
  }

 private:
  /// Makes each rejected count NaN.
  void test_by_logarithms(int count) {
    Column<float> alphas, modes, heights, at_mode, between, at_k, tails[4];
    for (int i = 0; i < count; i += kLanes64) {
      const F64 factor = hn::Add(splat(2.83), hn::Div(splat(5.1), bs_.wide(i)));
      store_rounded(hn::Mul(factor, deviations_.wide(i)), alphas + i);
    }
    const F32 one = splat(1.0F);
    for (int i = 0; i < count; i += kLanes32) {
      const F32 n = ns_.at(i);
      const F32 k = ks_.at(i);
      const F32 r = hn::Div(ps_.at(i), hn::Sub(one, ps_.at(i)));
      const F32 m = hn::Floor(hn::Mul(hn::Add(n, one), ps_.at(i)));
      const F32 above_mode = hn::Add(hn::Sub(n, m), one);
      const F32 above_k = hn::Add(hn::Sub(n, k), one);
      const F32 hat = hn::Add(hn::Div(as_.at(i), hn::Mul(ws_.at(i), ws_.at(i))), bs_.at(i));
      store_bytes(m, modes + i);
      store_bytes(hn::Div(hn::Mul(vs_.at(i), alphas.at(i)), hat), heights + i);
      store_bytes(hn::Div(hn::Add(m, one), hn::Mul(r, above_mode)), at_mode + i);
      store_bytes(hn::Div(above_mode, above_k), between + i);
      store_bytes(hn::Div(hn::Mul(r, above_k), hn::Add(k, one)), at_k + i);
      store_bytes(m, tails[0] + i);
      store_bytes(hn::Sub(n, m), tails[1] + i);
      store_bytes(k, tails[2] + i);
      store_bytes(hn::Sub(n, k), tails[3] + i);
    }
    for (float* x : {heights + 0, at_mode + 0, between + 0, at_k + 0}) logs(x, count, x);
    for (float* j : tails) stirling_tails(j, count);
    for (int i = 0; i < count; i += kLanes32)
      store_bytes(hn::Mul(hn::Add(ns_.at(i), one), between.at(i)), between + i);
    Column<float> limits;
    for (int i = 0; i < count; i += kLanes64) {
      F64 sum = hn::MulAdd(hn::Add(modes.wide(i), splat(0.5)), at_mode.wide(i), between.wide(i));
      sum = hn::MulAdd(hn::Add(ks_.wide(i), splat(0.5)), at_k.wide(i), sum);
      sum = hn::Add(hn::Add(sum, tails[0].wide(i)), tails[1].wide(i));
      store_rounded(hn::Sub(hn::Sub(sum, tails[2].wide(i)), tails[3].wide(i)), limits + i);
    }
    for (int i = 0; i < count; i += kLanes32) {
      const F32 height =
          hn::IfThenElse(hn::Gt(vs_.at(i), splat(0.0F)), heights.at(i), splat(-INFINITY));
      store_bytes(hn::IfThenElse(hn::Le(height, limits.at(i)), ks_.at(i), splat(NAN)), ks_ + i);
    }
  }

  Column<float> us_, vs_, ws_, ks_, as_, bs_, deviations_, ns_, ps_;
};

inline void binomials_by_rejection(const SamplerTile<float>& tile, Places pending,
                                   const float* chances) {
  Column<float> ns, ps, counts;
  Column<uint32_t> used;
  pending.gather(tile.parameters[0], ns.values);
  pending.gather(chances, ps.values);
  pending.gather(tile.used, used.values);
  while (pending.count() > 0) {
    BinomialRound(tile.row, pending, used).decide(ns, ps, pending.lanes(), counts);
    for (int i = 0; i < pending.lanes(); i += kLanes32)
      store_bytes(hn::Add(used.at(i), splat32(2)), used + i);
    pending.scatter(counts.values, tile.out);
    pending.scatter(used.values, tile.used);
    pending.keep_unsettled(counts, ns, ps, used);
  }
}

inline void sample_tile(const Binomial& /*binomial*/, const SamplerTile<float>& tile) {
  const auto count_at = [&](int i) HWY_ATTR { return load_lanes(tile.parameters[0] + i); };
  const auto prob_at = [&](int i) HWY_ATTR { return load_lanes(tile.parameters[1] + i); };
  Column<float> chances;
  const auto mean_at = [&](int i) HWY_ATTR { return hn::Mul(count_at(i), chances.at(i)); };
  for (int i = 0; i < tile.row.count; i += kLanes32) {
    const F32 p = hn::Min(prob_at(i), hn::Sub(splat(1.0F), prob_at(i)));
    const auto draws = hn::Gt(hn::Min(p, count_at(i)), splat(0.0F));
    store_bytes(hn::IfThenElseZero(draws, p), chances + i);
    store_bytes(hn::IfThenElseZero(draws, splat(NAN)), tile.out + i);
  }
  const F32 limit = splat(Binomial::kRejectionFrom);
  // The reciprocal of a smaller chance could overflow, so the definition takes those.
  const auto waits = [&](int i) HWY_ATTR {
    return hn::And(hn::Lt(mean_at(i), limit), hn::Gt(chances.at(i), splat(0x1p-100F)));
  };
  const auto rejects = [&](int i) HWY_ATTR { return hn::Ge(mean_at(i), limit); };
  binomials_by_waiting(tile, Places::where<float>(tile.row.count, waits), chances);
  binomials_by_rejection(tile, Places::where<float>(tile.row.count, rejects), chances);
  for (int i = 0; i < tile.row.count; i += kLanes32) {
    const F32 k = load_lanes(tile.out + i);
    store_bytes(
        hn::IfThenElse(hn::Gt(prob_at(i), splat(0.5F)), hn::Sub(hn::Abs(count_at(i)), k), k),
        tile.out + i);
  }
}
