#include "tensor_ops/cpu/kernels.hpp"

namespace samebits::detail::tensor_ops {
namespace {
namespace scalar {

void bucketize(const SearchTree& tree, const BucketRule& rule, const uint8_t* x, int count,
               int size, bool /*uncached*/, uint8_t* out) {
  for (int i = 0; i < count; ++i) {
    const int32_t key = rule.value_key(load<uint32_t>(x + 4 * i));
    int64_t index = 0;
    for (int level = 0; level < tree.levels; ++level) {
      const int32_t* node = tree.level[level] + index * SearchTree::kKeys;
      const int64_t below = std::lower_bound(node, node + SearchTree::kKeys, key) - node;
      index = index * (SearchTree::kKeys + 1) + below;
    }
    store_encoded(out + i * size, index, size);
  }
}

void mask_rows(const int32_t* filled, int rows, int row_bytes, uint64_t pattern, bool /*uncached*/,
               uint8_t* out) {
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < row_bytes; ++i) {
      *out++ = i < filled[row] ? static_cast<uint8_t>(pattern >> (i % 8 * 8)) : 0;
    }
  }
}

}  // namespace scalar
}  // namespace

const Kernels& scalar_kernels() {
  static constexpr Kernels kKernels{
      .bucketize = scalar::bucketize,
      .mask_rows = scalar::mask_rows,
  };
  return kKernels;
}

}  // namespace samebits::detail::tensor_ops
