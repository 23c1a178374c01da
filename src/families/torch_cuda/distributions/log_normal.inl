// The vector form of log_normal.hpp.

inline void all_lanes(const LogNormal& log_normal, const LaneWords& words, int count,
                      const LaneOutputs& out) {
  alignas(64) float values[4][kTile];
  LaneOutputs logarithms{};
  for (int lane = 0; lane < 4; ++lane) {
    if (out[lane] != nullptr) logarithms[lane] = reinterpret_cast<uint8_t*>(values[lane]);
  }
  all_lanes(log_normal.logarithm, words, count, logarithms);
  for (int lane = 0; lane < 4; ++lane) {
    if (out[lane] == nullptr) continue;
    float* x = values[lane];
    for (int i = 0; i < count; i += kLanes32)
      hn::Store(hn::Mul(hn::Load(df32, x + i), splat(kLog2E)), df32, x + i);
    exp2s(x, count, x);
    store_floats(log_normal.dtype, count, out[lane],
                 [=](int i) HWY_ATTR { return hn::Load(df32, x + i); });
  }
}
