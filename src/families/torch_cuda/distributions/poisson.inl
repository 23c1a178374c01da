// The vector form of poisson.hpp.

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

inline void sample_tile(const Poisson& /*sampler*/, const SamplerTile<float>& tile) {
  poissons_by_products(tile.row, tile.parameters[0], tile.out);
}
