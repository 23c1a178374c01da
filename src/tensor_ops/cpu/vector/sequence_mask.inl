// Short rows of a sequence mask, without a branch on their lengths.

inline void mask_rows(const int32_t* filled, int rows, int row_bytes, uint64_t pattern,
                      bool uncached, uint8_t* out) {
  // Any vector of a row is a window on a vector of the pattern followed by a vector of zeros.
  constexpr int kBytes = 4 * kLanes32;
  static_assert(kBytes <= kRowOverrun);
  alignas(64) uint8_t edge[2 * kBytes] = {};
  store_bytes(splat64(pattern), edge);
  const bool streams = uncached && (reinterpret_cast<uintptr_t>(out) | row_bytes) % kBytes == 0;
  for (int row = 0; row < rows; ++row, out += row_bytes) {
    const int ones = filled[row];
    for (int byte = 0; byte < row_bytes; byte += kBytes) {
      const auto window = hn::LoadU(du8, edge + kBytes - std::clamp(ones - byte, 0, kBytes));
      streams ? hn::Stream(window, du8, out + byte) : hn::StoreU(window, du8, out + byte);
    }
  }
}
