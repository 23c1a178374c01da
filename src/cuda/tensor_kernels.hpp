#pragma once

// Kernels that draw nothing.

#include "cuda/pack.hpp"
#include "streams/bucketize.hpp"
#include "streams/paddle/sequence_mask.hpp"

namespace samebits::detail::cuda {

/// An item is four values, whose searches run side by side.
template <class Bucket>
struct Bucketize {
  static constexpr int kValues = 4;

  BucketRule rule;
  /// 2 * first_step - 1 sorted keys, filled up with INT32_MAX.
  const int32_t* keys;
  uint32_t first_step;
  Elements x;
  Elements out;
  int64_t count;
  bool packed;

  SAMEBITS_HD void operator()(int64_t item) const {
    const int64_t first = item * kValues;
    const bool whole = packed && first + kValues <= count;
    Pack<uint32_t> values{};
    if (whole) values = load_pack<uint32_t>(x.data + 4 * first);
    int32_t sought[kValues];
    uint32_t below[kValues] = {};
    SAMEBITS_UNROLL
    for (int i = 0; i < kValues; ++i) {
      if (!whole && first + i < count) values.element[i] = load<uint32_t>(x.at(first + i));
      sought[i] = rule.value_key(values.element[i]);
    }
    for (uint32_t step = first_step; step > 0; step /= 2) {
      SAMEBITS_UNROLL
      for (int i = 0; i < kValues; ++i)
        below[i] += keys[below[i] + step - 1] < sought[i] ? step : 0;
    }
    constexpr int kCount = Pack<Bucket>::kCount;
    SAMEBITS_UNROLL
    for (int start = 0; start < kValues; start += kCount) {
      Pack<Bucket> buckets{};
      SAMEBITS_UNROLL
      for (int i = 0; i < kCount; ++i) {
        buckets.element[i] = below[start + i];
        if (!whole && first + start + i < count)
          store(out.at(first + start + i), buckets.element[i]);
      }
      if (whole) store_pack(out.data + (first + start) * sizeof(Bucket), buckets);
    }
  }
};

/// An item is a pack of the output.
template <class T>
struct SequenceMask {
  Elements lengths;
  int32_t maxlen;
  T one;
  Elements out;
  int64_t count;
  bool packed;

  SAMEBITS_HD void operator()(int64_t item) const {
    constexpr int kCount = Pack<T>::kCount;
    const int64_t first = item * kCount;
    int64_t row = first / maxlen;
    auto column = static_cast<int32_t>(first - row * maxlen);
    int32_t ones = 0;
    // Bit i is element i.
    uint32_t set = 0;
    for (int i = 0; i < smaller(kCount, count - first); ++i) {
      if (i == 0 || column == 0) ones = row_ones(lengths.at(row++), lengths.dtype, maxlen);
      set |= uint32_t{column < ones} << i;
      column = column + 1 == maxlen ? 0 : column + 1;
    }
    if (packed && first + kCount <= count) {
      Pack<T> pack{};
      SAMEBITS_UNROLL
      for (int i = 0; i < kCount; ++i) pack.element[i] = (set >> i & 1) != 0 ? one : T{};
      return store_pack(out.data + 16 * item, pack);
    }
    for (int i = 0; i < smaller(kCount, count - first); ++i) {
      store(out.at(first + i), (set >> i & 1) != 0 ? one : T{});
    }
  }
};

/// Without a source it writes zeros.
struct Copy {
  Elements from;
  Elements to;

  SAMEBITS_HD void operator()(int64_t position) const {
    const int size = item_size(to.dtype);
    store_encoded(to.at(position), from.data == nullptr ? 0 : load_encoded(from.at(position), size),
                  size);
  }
};

/// Lowers *first to each position whose element is out of range.
struct FindOutside {
  Elements x;
  double low;
  double high;
  long long* first;

  SAMEBITS_HD void operator()(int64_t position) const {
    const double value = load_double(x.at(position), x.dtype);
    if (value >= low && value <= high) return;
#ifdef __CUDA_ARCH__
    atomicMin(first, static_cast<long long>(position));
#else
    *first = smaller(*first, position);
#endif
  }
};

}  // namespace samebits::detail::cuda
