// The vector form of poisson.hpp.

#include "simd/vector/rsqrt_unit.inl"
#include "simd/vector/wide_log2.inl"

/// Poisson::exp32.
inline void exps(const float* x, int count, float* out) {
  alignas(64) float powers[kTile];
  for (int i = 0; i < count; i += kLanes32) {
    const F32 given = hn::LoadU(df32, x + i);
    // The product with 252 must not round up to the next integer.
    const F32 step = hn::MulAdd(given, splat(Poisson::kExpStep), splat(0.5F));
    const F32 product = hn::Mul(step, splat(252.0F));
    const F32 lost = hn::MulSub(step, splat(252.0F), product);
    const I32 whole =
        hn::Sub(truncated(toward_zero(product, hn::Lt(lost, hn::Zero(df32)))), hn::Set(di32, 126));
    const F32 rest = hn::MulSub(given, splat(kLog2E), hn::ConvertTo(df32, whole));
    store_bytes(hn::MulAdd(given, splat(Poisson::kLog2ELow), rest), out + i);
    store_bytes(hn::ShiftLeft<23>(hn::Add(whole, hn::Set(di32, 127))), powers + i);
  }
  exp2s(out, count, out);
  for (int i = 0; i < count; i += kLanes32)
    store_bytes(hn::Mul(hn::LoadU(df32, out + i), hn::Load(df32, powers + i)), out + i);
}

inline void poissons_by_products(const Row& row, const float* rates, float* out) {
  alignas(64) float products[kTile] = {};
  exps(rates, row.count, products);
  std::fill_n(out, row.count, 0.0F);
  // Few threads go on together, since all draw until the last of them is done.
  for (int first = 0; first < row.count; first += RowWords::kThreads) {
    Row few{row.seed, row.block, row.first_thread + first,
            std::min(RowWords::kThreads, row.count - first)};
    for (bool goes_on = true; goes_on; ++few.block) {
      goes_on = false;
      RowWords(few).next([&](int j, const Counters& c) HWY_ATTR {
        if (j >= few.count) return;
        F32 product = hn::Load(df32, products + first + j);
        F32 count = hn::LoadU(df32, out + first + j);
        for (int w = 0; w < 4; ++w) {
          // A finished lane stays at 0, and so never slows down in subnormals.
          product = hn::Mul(product, uniform32(c.word(w)));
          const auto above = hn::Gt(product, splat(1.0F));
          product = hn::IfThenElseZero(above, product);
          count = hn::Add(count, hn::IfThenElseZero(above, splat(1.0F)));
        }
        goes_on = goes_on || !hn::AllTrue(df32, hn::Eq(product, hn::Zero(df32)));
        hn::Store(product, df32, products + first + j);
        store_bytes(count, out + first + j);
      });
    }
  }
}

inline void scale_in_double(float* x, int count, double factor) {
  for (int i = 0; i < count; i += kLanes64)
    store_rounded(hn::Mul(load_as<double>(x + i), splat(factor)), x + i);
}

inline void quick_logs(const float* x, int count, float* out) {
  wide_log2s(x, count, out);
  scale_in_double(out, count, kLn2High);
}

/// e^x within (|x| + 4) * 2^-22 of Poisson::quick_exp, relatively. Beyond 2^-60 and 2^60 it stays.
HWY_INLINE F32 estimated_exp(F32 x) {
  const F32 y = hn::Min(hn::Max(hn::Mul(x, splat(kLog2E)), splat(-60.0F)), splat(60.0F));
  const F32 whole = hn::Round(y);
  const F32 rest = hn::Mul(hn::Sub(y, whole), splat(static_cast<float>(kLn2High)));
  F32 series = splat(1.0F / 720);
  for (const float factorial : {120.0F, 24.0F, 6.0F, 2.0F, 1.0F, 1.0F})
    series = hn::MulAdd(series, rest, splat(1 / factorial));
  return hn::BitCast(df32, hn::Add(hn::BitCast(di32, series), hn::ShiftLeft<23>(truncated(whole))));
}

/// For every count that Poisson::by_rejection can propose. None is above 4,700.
inline const float* log_factorials() {
  static const std::array<float, 5000> kTable = [] {
    std::array<float, 5000> table{};
    for (size_t k = 0; k < table.size(); ++k)
      table[k] = Poisson::log_factorial(static_cast<float>(k));
    return table;
  }();
  return kTable.data();
}

/// Poisson::by_rejection, for some places of a row.
class PoissonRejection {
 public:
  HWY_INLINE PoissonRejection(const Places& places, const float* rates) : pending_(places) {
    const int count = places.lanes();
    places.gather(rates, rates_.values);
    fit(Poisson::kSlopePole, Poisson::kSlopeFactor, Poisson::kSlopeBase, slopes_);
    fit(Poisson::kShiftPole, Poisson::kShiftFactor, Poisson::kShiftBase, shifts_);
    reciprocals(slopes_, count, widths_);
    quick_logs(rates_, count, log_rates_);
  }

  void draw(const Row& row, float* out) {
    WordTile words;
    Column<uint32_t> used;
    Column<float> counts;
    for (uint32_t round = 0; pending_.count() > 0; ++round) {
      const int first = round % 2 == 0 ? 0 : 2;
      if (first == 0) {
        std::fill_n(used.values, pending_.lanes(), 2 * round);
        philox_of(row, pending_.begin(), used, pending_.lanes(), words);
      }
      propose(words.word[first], counts);
      reject(words.word[first + 1], counts);
      pending_.scatter(counts.values, out);
      pending_.keep_unsettled(counts, rates_, slopes_, shifts_, widths_, log_rates_, words.word[2],
                              words.word[3]);
    }
  }

 private:
  void fit(float pole, float factor, float base, float* out) const {
    const int count = pending_.lanes();
    for (int i = 0; i < count; i += kLanes32)
      store_bytes(hn::Sub(rates_.at(i), splat(pole)), out + i);
    rsqrts(out, count, out);
    for (int i = 0; i < count; i += kLanes32)
      store_bytes(hn::MulAdd(load_lanes(out + i), splat(factor), splat(base)), out + i);
  }

  /// A proposal that is no count is negative.
  void propose(const uint32_t* words, float* counts) const {
    const int count = pending_.lanes();
    Column<float> ts, log_ts;
    for (int i = 0; i < count; i += kLanes32) store_bytes(uniform32(words + i), ts + i);
    rsqrts(ts, count, ts);
    for (int i = 0; i < count; i += kLanes32) store_bytes(hn::Sub(ts.at(i), splat(1.0F)), ts + i);
    quick_logs(ts, count, log_ts);
    for (int i = 0; i < count; i += kLanes32) {
      const F32 x =
          hn::NegMulAdd(widths_.at(i), hn::Add(shifts_.at(i), log_ts.at(i)), rates_.at(i));
      store_bytes(hn::IfThenElse(hn::Gt(ts.at(i), splat(0.0F)), hn::Floor(x), splat(-1.0F)),
                  counts + i);
    }
  }

  /// Makes each rejected count NaN, and negative if only the definition can tell.
  ///
  /// The test is made with estimates. Either curve is then within 1.3e-6 of the definition's, and
  /// the chance within 1e-6, so the test's two sides are less than kMargin off together.
  void reject(const uint32_t* words, float* counts) const {
    constexpr float kMargin = 0x1p-17F;
    const float* table = log_factorials();
    for (int i = 0; i < pending_.lanes(); i += kLanes32) {
      const F32 proposal = load_lanes(counts + i);
      const F32 k = hn::Max(proposal, splat(0.0F));
      const F32 rate = rates_.at(i);
      const auto curve = [&](F32 x) HWY_ATTR {
        const F32 e = estimated_exp(hn::MulSub(slopes_.at(i), hn::Sub(rate, x), shifts_.at(i)));
        const F32 s = hn::Add(splat(1.0F), e);
        return hn::Div(splat(1.0F), hn::Mul(s, s));
      };
      const F32 bound =
          hn::Mul(hn::Sub(curve(hn::Add(k, splat(1.0F))), curve(k)), splat(Poisson::kEnvelope));
      const F32 chance = estimated_exp(hn::Sub(hn::MulSub(k, log_rates_.at(i), rate),
                                               hn::GatherIndex(df32, table, truncated(k))));
      const F32 lead = hn::NegMulAdd(uniform32(words + i), bound, chance);
      const auto is_accepted = hn::Gt(hn::Min(lead, bound), splat(kMargin));
      const auto is_rejected = hn::Or(hn::Lt(proposal, splat(0.0F)), hn::Lt(lead, splat(-kMargin)));
      const F32 result = hn::IfThenElse(is_accepted, k, splat(-1.0F));
      store_bytes(hn::IfThenElse(is_rejected, splat(NAN), result), counts + i);
    }
  }

  Places pending_;
  /// A width is the reciprocal of a slope.
  Column<float> rates_, slopes_, shifts_, widths_, log_rates_;
};

/// Poisson::by_normal, for the rates that take it.
template <class Real>
void poissons_by_normal(const Row& row, const Real* rates, Real* out) {
  WordTile words;
  philox_row(row, true, words);
  Column<double> normals;
  normal64({Distribution::in(DType::Float64)},
           {words.word[0], words.word[1], words.word[2], words.word[3]}, row.count,
           {normals.bytes()});
  for (int i = 0; i < row.count; i += kLanes64) {
    const F64 rate = load_as<double>(rates + i);
    const F64 sum = hn::Add(hn::MulAdd(hn::Sqrt(rate), normals.at(i), rate), splat(0.5));
    const F64 doubt = hn::Mul(rate, splat(Poisson::kDoubt));
    const F64 low = hn::Min(hn::Floor(hn::Sub(sum, doubt)), splat(Poisson::kLargest));
    const F64 high = hn::Min(hn::Floor(hn::Add(sum, doubt)), splat(Poisson::kLargest));
    const F64 count = hn::IfThenElse(hn::Gt(rate, splat(double{Poisson::kNormalAbove})),
                                     hn::IfThenElse(hn::Eq(low, high), low, splat(double{NAN})),
                                     load_as<double>(out + i));
    store_rounded(count, out + i);
  }
}

template <class Real>
void sample_tile(const Poisson& /*poisson*/, const SamplerTile<Real>& tile) {
  const int count = tile.row.count;
  const Real* given = tile.parameters[0];
  Column<float> rates, low_rates, counts;
  std::transform(given, given + count, rates.values, [](Real x) { return static_cast<float>(x); });
  bool has_low = false;
  bool has_high = false;
  const Places middle = Places::where<float>(count, [&](int i) HWY_ATTR {
    const auto is_low = hn::Lt(rates.at(i), splat(Poisson::kProductsBelow));
    const auto is_high = hn::Gt(rates.at(i), splat(Poisson::kNormalAbove));
    has_low = has_low || !hn::AllFalse(df32, is_low);
    has_high = has_high || !hn::AllFalse(df32, is_high);
    store_bytes(hn::IfThenElseZero(is_low, rates.at(i)), low_rates + i);
    store_bytes(splat(0.0F), counts + i);
    return hn::Not(hn::Or(is_low, is_high));
  });
  if (has_low) poissons_by_products(tile.row, low_rates, counts);
  if (middle.count() > 0) {
    PoissonRejection(middle, rates).draw(tile.row, counts);
    for (int i = 0; i < count; i += kLanes32) {
      const auto is_unsettled = hn::Lt(counts.at(i), splat(0.0F));
      store_bytes(hn::IfThenElse(is_unsettled, splat(NAN), counts.at(i)), counts + i);
    }
  }
  std::copy_n(counts.values, count, tile.out);
  if (has_high) poissons_by_normal(tile.row, given, tile.out);
  if constexpr (sizeof(Real) == 8) {
    // A rate that was rounded onto a limit has taken the wrong method.
    for (const uint32_t i : middle) {
      if (given[i] < Poisson::kProductsBelow || given[i] > Poisson::kNormalAbove) tile.out[i] = NAN;
    }
  }
}
