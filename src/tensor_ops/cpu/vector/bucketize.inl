// Bucketize, without a branch on the data.

HWY_INLINE I32 value_keys(const BucketRule& rule, I32 bits) {
  const I32 magnitude = hn::And(bits, hn::Set(di32, 0x7FFFFFFF));
  const I32 size = hn::IfThenZeroElse(hn::Lt(magnitude, hn::Set(di32, rule.zero_below)), magnitude);
  const I32 negative = hn::BroadcastSignBit(bits);
  const I32 key =
      hn::Add(hn::Sub(hn::Xor(size, negative), negative), hn::Set(di32, rule.value_bias));
  const auto nan = hn::Gt(magnitude, hn::Set(di32, 0x7F800000));
  return hn::IfThenElse(nan, hn::Set(di32, rule.nan_key), key);
}

/// At the root, all values meet the same keys, so a vector holds several values. Three comparisons
/// find a value's quarter of the node, and byte shuffles then bring it that quarter's keys.
HWY_INLINE void search_root(const int32_t* root, BucketRule rule, const uint8_t* x, int count,
                            int32_t* keys, uint32_t* indices) {
  I32 ends[4];
  I32 within[3];
  for (int k = 0; k < 4; ++k) ends[k] = hn::Set(di32, root[4 * k + 3]);
  for (int k = 0; k < 3; ++k) {
    alignas(16) const int32_t of_each_quarter[] = {root[k], root[4 + k], root[8 + k], root[12 + k]};
    within[k] = hn::LoadDup128(di32, of_each_quarter);
  }
  for (int i = 0; i < count; i += kLanes32) {
    __builtin_prefetch(x + 4 * (i + count));
    const I32 key = value_keys(rule, load_bytes(di32, x + 4 * i));
    // -1 where the limit is below the key.
    const auto passed = [key](I32 limit)
                            HWY_ATTR { return hn::VecFromMask(di32, hn::Lt(limit, key)); };
    const I32 minus_quarter = hn::Add(hn::Add(passed(ends[0]), passed(ends[1])), passed(ends[2]));
    const I32 bytes =
        hn::Add(hn::Mul(minus_quarter, hn::Set(di32, -0x04040404)), hn::Set(di32, 0x03020100));
    I32 minus_below = hn::Add(hn::ShiftLeft<2>(minus_quarter), passed(ends[3]));
    for (const I32 limits : within)
      minus_below = hn::Add(minus_below, passed(hn::TableLookupBytes(limits, bytes)));
    hn::Store(key, di32, keys + i);
    store_bytes(hn::Neg(minus_below), indices + i);
  }
}

// Below the root, each value has a node of its own: a vector holds several of the node's keys.
// count_below gives, for a vector of values, how many keys of their nodes are below them.
#if HWY_TARGET == HWY_AVX2

// Packing four values' comparisons into bytes and summing those beats eight mask moves.
HWY_INLINE __m256i count_below_in_halves(const int32_t* nodes, const int32_t* keys,
                                         const uint32_t* indices) {
  __m256i sums[4];
  for (int i = 0; i < 4; ++i) {
    const int32_t* node = nodes + size_t{indices[i]} * SearchTree::kKeys;
    const I32 key = hn::Set(di32, keys[i]);
    sums[i] = hn::Add(hn::VecFromMask(di32, hn::Lt(hn::Load(di32, node), key)),
                      hn::VecFromMask(di32, hn::Lt(hn::Load(di32, node + 8), key)))
                  .raw;
  }
  const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(sums[0], sums[1]),
                                           _mm256_packs_epi32(sums[2], sums[3]));
  return _mm256_madd_epi16(_mm256_maddubs_epi16(_mm256_set1_epi8(1), bytes), _mm256_set1_epi16(-1));
}

HWY_INLINE U32 count_below(const int32_t* nodes, const int32_t* keys, const uint32_t* indices) {
  const U32 first{count_below_in_halves(nodes, keys, indices)};
  const U32 second{count_below_in_halves(nodes, keys + 4, indices + 4)};
  return hn::Add(hn::ConcatUpperLower(du32, second, first),
                 hn::ConcatLowerUpper(du32, second, first));
}

#elif HWY_TARGET == HWY_AVX3

HWY_INLINE U32 count_below(const int32_t* nodes, const int32_t* keys, const uint32_t* indices) {
  alignas(64) uint32_t below[kLanes32] = {};
  for (int i = 0; i < kLanes32; ++i) {
    const int32_t* node = nodes + size_t{indices[i]} * SearchTree::kKeys;
    below[i] = hn::CountTrue(di32, hn::Lt(hn::Load(di32, node), hn::Set(di32, keys[i])));
  }
  return hn::Load(du32, below);
}

/// A binary search for each lane, with keys that permutations read from registers. Step i sets bit
/// i of a lane's path, which is how the heap's levels are ordered.
template <int Levels>
HWY_INLINE U32 search_heap(const int32_t* heap, I32 key) {
  constexpr int kInPath = 5;
  alignas(64) static constexpr std::array<int32_t, 32> kBucketOfPath = [] {
    std::array<int32_t, 32> buckets{};
    for (int path = 0; path < 32; ++path)
      buckets[path] = reversed_bits(path, kInPath) << (Levels - kInPath);
    return buckets;
  }();
  __m512i path = _mm512_setzero_si512();
  const auto among32 = [&](const int32_t* keys) HWY_ATTR {
    return _mm512_permutex2var_epi32(_mm512_load_si512(keys), path, _mm512_load_si512(keys + 16));
  };
  const auto passes = [&](__m512i limit)
                          HWY_ATTR { return _mm512_cmplt_epi32_mask(limit, key.raw); };
  const auto with_bit = [](__m512i bits, __mmask16 where, int bit) HWY_ATTR {
    return _mm512_mask_or_epi32(bits, where, bits, _mm512_set1_epi32(bit));
  };
#pragma GCC unroll 5
  for (int level = 0; level < kInPath; ++level) {
    const __m512i limit =
        level == 0 ? _mm512_set1_epi32(heap[1])
                   : _mm512_permutexvar_epi32(path, _mm512_loadu_si512(heap + (1 << level)));
    path = with_bit(path, passes(limit), 1 << level);
  }
  const __m512i bucket = among32(kBucketOfPath.data());
  if constexpr (Levels == kInPath) return U32{bucket};
  const __mmask16 sixth = passes(among32(heap + 32));
  const auto among64 = [&](const int32_t* keys) HWY_ATTR {
    return _mm512_mask_blend_epi32(sixth, among32(keys), among32(keys + 32));
  };
  const __mmask16 seventh = passes(among64(heap + 64));
  const __mmask16 eighth =
      passes(_mm512_mask_blend_epi32(seventh, among64(heap + 128), among64(heap + 192)));
  return U32{with_bit(with_bit(with_bit(bucket, sixth, 4), seventh, 2), eighth, 1)};
}

/// Each vector is stored at once, so that memory works while the next is searched.
template <int Levels>
HWY_INLINE void bucketize_by_heap(const int32_t* heap, BucketRule rule, const uint8_t* x, int count,
                                  int size, bool streams, uint8_t* out) {
  const hn::Half<hn::ScalableTag<uint32_t>> half;
#pragma GCC unroll 2
  for (int i = 0; i < count; i += kLanes32) {
    __builtin_prefetch(x + 4 * (i + count));
    const U32 buckets = search_heap<Levels>(heap, value_keys(rule, load_bytes(di32, x + 4 * i)));
    if (size == 4) {
      store_bytes(buckets, out + 4 * i);
    } else if (streams) {
      auto* to = reinterpret_cast<uint64_t*>(out) + i;
      hn::Stream(hn::PromoteTo(du64, hn::LowerHalf(half, buckets)), du64, to);
      hn::Stream(hn::PromoteTo(du64, hn::UpperHalf(half, buckets)), du64, to + kLanes64);
    } else {
      __builtin_prefetch(out + 8 * (i + count));
      __builtin_prefetch(out + 8 * (i + count) + 64);
      store_narrowed<uint64_t>(buckets, out + 8 * i);
    }
  }
}

#else

HWY_INLINE U32 count_below(const int32_t* nodes, const int32_t* keys, const uint32_t* indices) {
  const auto minus_counts = [=](int i) HWY_ATTR {
    const int32_t* node = nodes + size_t{indices[i]} * SearchTree::kKeys;
    I32 sum = hn::Zero(di32);
#pragma GCC unroll 4
    for (int k = 0; k < SearchTree::kKeys; k += kLanes32)
      sum = hn::Add(
          sum, hn::VecFromMask(di32, hn::Lt(hn::Load(di32, node + k), hn::Set(di32, keys[i]))));
    return sum.raw;
  };
  const I32 sums(vpaddq_s32(vpaddq_s32(minus_counts(0), minus_counts(1)),
                            vpaddq_s32(minus_counts(2), minus_counts(3))));
  return hn::BitCast(du32, hn::Neg(sums));
}

#endif

HWY_INLINE void search_level(const int32_t* nodes, const int32_t* keys, int count,
                             uint32_t* indices) {
  for (int i = 0; i < count; i += kLanes32) {
    const U32 first_child = hn::Mul(hn::Load(du32, indices + i), splat32(SearchTree::kKeys + 1));
    hn::Store(hn::Add(first_child, count_below(nodes, keys + i, indices + i)), du32, indices + i);
  }
}

inline void bucketize(const SearchTree& tree, const BucketRule& rule, const uint8_t* x, int count,
                      int size, bool uncached, uint8_t* out) {
#if HWY_TARGET == HWY_AVX3
  const bool streams = uncached && reinterpret_cast<uintptr_t>(out) % 64 == 0;
  if (tree.heap_levels == SearchTree::kSmallHeap)
    return bucketize_by_heap<SearchTree::kSmallHeap>(tree.heap, rule, x, count, size, streams, out);
  if (tree.heap_levels == SearchTree::kLargeHeap)
    return bucketize_by_heap<SearchTree::kLargeHeap>(tree.heap, rule, x, count, size, streams, out);
#endif
  alignas(64) int32_t keys[SearchTree::kBlock];
  alignas(64) uint32_t indices[SearchTree::kBlock];
  search_root(tree.level[0], rule, x, count, keys, indices);
  for (int level = 1; level < tree.levels; ++level) {
    search_level(tree.level[level], keys, count, indices);
  }
  if (size == 4) {
    std::memcpy(out, indices, 4 * static_cast<size_t>(count));
  } else if (uncached && reinterpret_cast<uintptr_t>(out) % 16 == 0) {
    const hn::Full128<uint64_t> two;
    for (int i = 0; i < count; i += 2) {
      hn::Stream(hn::PromoteTo(two, hn::Load(hn::Full64<uint32_t>(), indices + i)), two,
                 reinterpret_cast<uint64_t*>(out) + i);
    }
  } else {
    for (int i = 0; i < count; i += kLanes64) store_bytes(load_widened(indices + i), out + 8 * i);
  }
}
