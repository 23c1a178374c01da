// Bucketize and the sequence mask, without a branch on the data.

HWY_INLINE I32 value_keys(const BucketRule& rule, I32 bits) {
  const I32 magnitude = hn::And(bits, hn::Set(di32, 0x7FFFFFFF));
  const I32 size = hn::IfThenZeroElse(hn::Lt(magnitude, hn::Set(di32, rule.zero_below)), magnitude);
  const I32 negative = hn::BroadcastSignBit(bits);
  const I32 key =
      hn::Add(hn::Sub(hn::Xor(size, negative), negative), hn::Set(di32, rule.value_bias));
  const auto nan = hn::Gt(magnitude, hn::Set(di32, 0x7F800000));
  return hn::IfThenElse(nan, hn::Set(di32, rule.nan_key), key);
}

/// At the root, all values meet the same keys: a vector holds several values.
template <int Keys>
HWY_INLINE void search_root(const int32_t* root, BucketRule rule, const uint8_t* x, int count,
                            int32_t* keys, uint32_t* indices) {
  I32 limits[Keys];
  for (int k = 0; k < Keys; ++k) limits[k] = hn::Set(di32, root[k]);
  for (int i = 0; i < count; i += kLanes32) {
    const I32 key = value_keys(rule, load_bytes(di32, x + 4 * i));
    I32 below = hn::Zero(di32);
#pragma GCC unroll 16
    for (int k = 0; k < Keys; ++k)
      below = hn::Sub(below, hn::VecFromMask(di32, hn::Lt(limits[k], key)));
    hn::Store(key, di32, keys + i);
    store_bytes(below, indices + i);
  }
}

/// Below it, each value has a node of its own: a vector holds several of the node's keys.
HWY_INLINE void search_level(const int32_t* nodes, const int32_t* keys, int count,
                             uint32_t* indices) {
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) {
    const int32_t* node = nodes + size_t{indices[i]} * SearchTree::kKeys;
    const I32 key = hn::Set(di32, keys[i]);
    size_t below = 0;
    for (int k = 0; k < SearchTree::kKeys; k += kLanes32) {
      below += hn::CountTrue(di32, hn::Lt(hn::Load(di32, node + k), key));
    }
    indices[i] = indices[i] * (SearchTree::kKeys + 1) + static_cast<uint32_t>(below);
  }
}

inline void bucketize(const SearchTree& tree, const BucketRule& rule, const uint8_t* x, int count,
                      int size, uint8_t* out) {
  alignas(64) int32_t keys[SearchTree::kBlock];
  alignas(64) uint32_t indices[SearchTree::kBlock];
  if (tree.root_keys <= 4) {
    search_root<4>(tree.level[0], rule, x, count, keys, indices);
  } else if (tree.root_keys <= 8) {
    search_root<8>(tree.level[0], rule, x, count, keys, indices);
  } else {
    search_root<SearchTree::kKeys>(tree.level[0], rule, x, count, keys, indices);
  }
  for (int level = 1; level < tree.levels; ++level) {
    search_level(tree.level[level], keys, count, indices);
  }
  if (size == 4) {
    std::memcpy(out, indices, 4 * static_cast<size_t>(count));
    return;
  }
  for (int i = 0; i < count; i += kLanes64) store_bytes(load_widened(indices + i), out + 8 * i);
}

inline void mask_rows(const int32_t* filled, int rows, int row_bytes, uint64_t pattern,
                      uint8_t* out) {
  // Any vector of a row is a window on a vector of the pattern followed by a vector of zeros.
  constexpr int kBytes = 4 * kLanes32;
  static_assert(kBytes <= kRowOverrun);
  alignas(64) uint8_t edge[2 * kBytes] = {};
  store_bytes(splat64(pattern), edge);
  for (int row = 0; row < rows; ++row, out += row_bytes) {
    const int ones = filled[row];
    for (int byte = 0; byte < row_bytes; byte += kBytes) {
      hn::StoreU(hn::LoadU(du8, edge + kBytes - std::clamp(ones - byte, 0, kBytes)), du8,
                 out + byte);
    }
  }
}
