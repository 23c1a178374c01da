#include "tensor_ops/cpu/wide_bucketize.hpp"

#include "core/threads.hpp"
#include "exec/cpu/blocks.hpp"

namespace samebits::detail::tensor_ops {
namespace {

/// A block of searches goes down side by side, so that none waits for a load or a branch.
template <class T, bool Right>
void search(const Tensor& x, std::span<const T> boundaries, const Tensor& out) {
  constexpr int kSideBySide = 256;
  const Elements values = Elements::of(x);
  const Elements results = Elements::of(out);
  const int size = item_size(out.dtype());
  parallel_for(x.size(), 32 * kSideBySide, [&](int64_t first, int64_t last) {
    cpu::for_each_block(first, last, kSideBySide, [&](int64_t begin, int count) {
      T value[kSideBySide];
      uint32_t passed[kSideBySide] = {};
      cpu::Buffer<kSideBySide> buckets;
      gather(values, begin, count, value);
      for (auto left = static_cast<uint32_t>(boundaries.size()) + 1; left > 1; left -= left / 2) {
        for (int i = 0; i < count; ++i) {
          // NaN passes every boundary.
          const T boundary = boundaries[passed[i] + left / 2 - 1];
          passed[i] += (Right ? !(value[i] < boundary) : !(value[i] <= boundary)) * (left / 2);
        }
      }
      for (int i = 0; i < count; ++i) store_encoded(buckets.bytes + i * size, passed[i], size);
      scatter(buckets.bytes, results, begin, count);
    });
  });
}

template <class T>
void search(const Tensor& x, const Tensor& boundaries, bool right, const Tensor& out) {
  right ? search<T, true>(x, boundaries.values<T>(), out)
        : search<T, false>(x, boundaries.values<T>(), out);
}

}  // namespace

void wide_bucketize(const Tensor& x, const Tensor& boundaries, bool right, const Tensor& out) {
  x.dtype() == DType::Float64 ? search<double>(x, boundaries, right, out)
                              : search<int64_t>(x, boundaries, right, out);
}

}  // namespace samebits::detail::tensor_ops
