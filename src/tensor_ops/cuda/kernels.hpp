#pragma once

// The CUDA kernels of bucketize and the sequence mask.

#include "exec/cuda/launch.hpp"
#include "exec/cuda/pack.hpp"
#include "tensor_ops/bucket_rule.hpp"
#include "tensor_ops/row_ones.hpp"

namespace samebits::detail::tensor_ops {

/// An item is four values, whose searches run side by side.
template <class Bucket>
struct BucketizeKernel {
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
    cuda::Pack<uint32_t> values{};
    if (whole) values = cuda::load_pack<uint32_t>(x.data + 4 * first);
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
    constexpr int kCount = cuda::Pack<Bucket>::kCount;
    SAMEBITS_UNROLL
    for (int start = 0; start < kValues; start += kCount) {
      cuda::Pack<Bucket> buckets{};
      SAMEBITS_UNROLL
      for (int i = 0; i < kCount; ++i) {
        buckets.element[i] = below[start + i];
        if (!whole && first + start + i < count)
          store(out.at(first + start + i), buckets.element[i]);
      }
      if (whole) cuda::store_pack(out.data + (first + start) * sizeof(Bucket), buckets);
    }
  }
};

/// An item is a pack of the output.
template <class T>
struct SequenceMaskKernel {
  static constexpr bool kMayBeCaptured = true;

  Elements lengths;
  int32_t maxlen;
  T one;
  Elements out;
  int64_t count;
  bool packed;

  SAMEBITS_HD void operator()(int64_t item) const {
    constexpr int kCount = cuda::Pack<T>::kCount;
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
      cuda::Pack<T> pack{};
      SAMEBITS_UNROLL
      for (int i = 0; i < kCount; ++i) pack.element[i] = (set >> i & 1) != 0 ? one : T{};
      return cuda::store_pack(out.data + 16 * item, pack);
    }
    for (int i = 0; i < smaller(kCount, count - first); ++i) {
      store(out.at(first + i), (set >> i & 1) != 0 ? one : T{});
    }
  }
};

using CudaKernels = cuda::KernelList<BucketizeKernel<uint32_t>, BucketizeKernel<uint64_t>,
                                     SequenceMaskKernel<uint8_t>, SequenceMaskKernel<uint16_t>,
                                     SequenceMaskKernel<uint32_t>, SequenceMaskKernel<uint64_t>>;

}  // namespace samebits::detail::tensor_ops
