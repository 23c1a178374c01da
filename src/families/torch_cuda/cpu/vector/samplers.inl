// Poisson and gamma. They follow poisson_value and gamma_value step by step.

/// exp32.
inline void exps(const float* x, int count, float* out) {
  alignas(64) float powers[kTile];
  for (int i = 0; i < count; i += kLanes32) {
    const F32 given = hn::LoadU(df32, x + i);
    // The product with 252 must not round up to the next integer.
    const F32 step = hn::MulAdd(given, splat(kExpStep), splat(0.5F));
    const F32 product = hn::Mul(step, splat(252.0F));
    const F32 lost = hn::MulSub(step, splat(252.0F), product);
    const I32 whole =
        hn::Sub(truncated(toward_zero(product, hn::Lt(lost, hn::Zero(df32)))), hn::Set(di32, 126));
    const F32 rest = hn::MulSub(given, splat(kLog2E), hn::ConvertTo(df32, whole));
    store_bytes(hn::MulAdd(given, splat(kLog2ELow), rest), out + i);
    store_bytes(hn::ShiftLeft<23>(hn::Add(whole, hn::Set(di32, 127))), powers + i);
  }
  exp2s(out, count, out);
  for (int i = 0; i < count; i += kLanes32)
    store_bytes(hn::Mul(hn::LoadU(df32, out + i), hn::Load(df32, powers + i)), out + i);
}

inline void poissons(const Row& row, const float* rates, float* out) {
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

/// Only the first attempt, which is accepted at least 19 times in 20.
inline void gammas(const Row& row, const float* concentrations, float* out) {
  WordTile words;
  philox_row(row, true, words);
  alignas(64) float x[kTile];
  alignas(64) float u[kTile];
  alignas(64) float v[kTile];
  normal32({Distribution::in(DType::Float32)}, words.word[0], words.word[1], row.count,
           reinterpret_cast<uint8_t*>(x), nullptr);
  const auto d_at = [=](int i) HWY_ATTR {
    return hn::Sub(hn::LoadU(df32, concentrations + i), splat(kGammaThird));
  };
  for (int i = 0; i < row.count; i += kLanes32) {
    const F32 c = hn::Div(splat(1.0F), hn::Sqrt(hn::Mul(splat(9.0F), d_at(i))));
    const F32 y = hn::MulAdd(hn::Load(df32, x + i), c, splat(1.0F));
    hn::Store(hn::Mul(hn::Mul(y, y), y), df32, v + i);
    hn::Store(hn::Sub(splat(1.0F), uniform32(words.word[2] + i)), df32, u + i);
  }
  alignas(64) float log_u[kTile];
  alignas(64) float log_v[kTile];
  logs(u, row.count, log_u);
  logs(v, row.count, log_v);
  for (int i = 0; i < row.count; i += kLanes32) {
    const F32 cube = hn::Load(df32, v + i);
    const F32 uniform = hn::Load(df32, u + i);
    const F32 s = hn::Mul(hn::Load(df32, x + i), hn::Load(df32, x + i));
    const F32 squeeze = hn::MulAdd(hn::Mul(s, splat(kGammaSqueeze)), s, splat(1.0F));
    const F32 gap = hn::Add(hn::Sub(splat(1.0F), cube), hn::Load(df32, log_v + i));
    const F32 limit = hn::MulAdd(s, splat(0.5F), hn::Mul(d_at(i), gap));
    const auto accepted =
        hn::Or(hn::Lt(uniform, squeeze), hn::Lt(hn::Load(df32, log_u + i), limit));
    const auto has_logs = hn::Ge(hn::Min(cube, uniform), splat(FLT_MIN));
    store_bytes(hn::IfThenElse(hn::And(accepted, has_logs), hn::Mul(d_at(i), cube), splat(NAN)),
                out + i);
  }
}

inline void sample(Sampler sampler, const Row& row, const float* parameters, float* out) {
  return sampler == Sampler::Poisson ? poissons(row, parameters, out)
                                     : gammas(row, parameters, out);
}
