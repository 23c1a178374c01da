// The vector form of gamma.hpp.

/// Only the first attempt, which is accepted at least 19 times in 20.
inline void sample_tile(const Gamma& sampler, const SamplerTile<float>& tile) {
  const Row& row = tile.row;
  const float* concentrations = tile.parameters[0];
  WordTile words;
  philox_row(row, true, words);
  alignas(64) float x[kTile];
  alignas(64) float u[kTile];
  alignas(64) float v[kTile];
  normal32({Distribution::in(DType::Float32)}, words.word[0], words.word[1], row.count,
           reinterpret_cast<uint8_t*>(x), nullptr);
  const auto d_at = [=](int i) HWY_ATTR {
    return hn::Sub(hn::LoadU(df32, concentrations + i), splat(Gamma::kThird));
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
    const F32 squeeze = hn::MulAdd(hn::Mul(s, splat(Gamma::kSqueeze)), s, splat(1.0F));
    const F32 gap = hn::Add(hn::Sub(splat(1.0F), cube), hn::Load(df32, log_v + i));
    const F32 limit = hn::MulAdd(s, splat(0.5F), hn::Mul(d_at(i), gap));
    const auto accepted =
        hn::Or(hn::Lt(uniform, squeeze), hn::Lt(hn::Load(df32, log_u + i), limit));
    const auto has_logs = hn::Ge(hn::Min(cube, uniform), splat(FLT_MIN));
    const F32 value = hn::Max(hn::Mul(d_at(i), cube), splat(static_cast<float>(sampler.least())));
    store_bytes(hn::IfThenElse(hn::And(accepted, has_logs), value, splat(NAN)), tile.out + i);
  }
}
