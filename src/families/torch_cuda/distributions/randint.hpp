#pragma once

#include <optional>

#include "families/torch_common/integer_range.hpp"
#include "families/torch_cuda/distributions/distribution.hpp"

namespace samebits::detail::torch_cuda {

struct Randint : Distribution {
  static constexpr auto kDTypes = kRandintTypes;
  /// A value is draw % range + base. A range of 0 stands for 2^64.
  uint64_t range;
  int64_t base;

  static Randint of(const TorchRelease& release, DType dtype, std::optional<int64_t> low,
                    std::optional<int64_t> high) {
    return within(dtype, IntegerRange::of(release, dtype, low, high));
  }
  static Randint within(DType dtype, const IntegerRange& integers) {
    return {{dtype, 4 / integers.words}, integers.size, integers.first};
  }

  static constexpr bool is_common(DType type, int /*lanes*/) { return item_size(type) >= 4; }

  SAMEBITS_HD uint64_t value(const Words& words, int lane) const {
    uint64_t x = lanes == 2 ? uint64_t{words[2 * lane]} << 32 | words[2 * lane + 1] : words[lane];
    if (range != 0) x %= range;
    return encode_integer(static_cast<int64_t>(x + static_cast<uint64_t>(base)), dtype);
  }
};

}  // namespace samebits::detail::torch_cuda
