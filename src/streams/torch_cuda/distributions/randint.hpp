#pragma once

#include <optional>

#include "streams/torch_cuda/distributions/distribution.hpp"

namespace samebits::detail {

struct Randint : Distribution {
  static constexpr std::array kDTypes = {
      DType::Bool,   DType::UInt8,   DType::Int8,     DType::Int16,   DType::Int32,
      DType::Int64,  DType::Float16, DType::BFloat16, DType::Float32, DType::Float64,
      DType::UInt16, DType::UInt32,  DType::UInt64};

  /// A value is draw % range + base. A range of 0 stands for 2^64.
  uint64_t range;
  int64_t base;

  static Randint of(const TorchRelease& release, DType dtype, std::optional<int64_t> low,
                    std::optional<int64_t> high);
  /// It checks nothing.
  static Randint of_range(const TorchRelease& release, DType dtype, int64_t base, uint64_t range);

  static constexpr bool is_common(DType type, int /*lanes*/) { return item_size(type) >= 4; }

  SAMEBITS_HD uint64_t value(const Words& words, int lane) const {
    uint64_t x = lanes == 2 ? uint64_t{words[2 * lane]} << 32 | words[2 * lane + 1] : words[lane];
    if (range != 0) x %= range;
    return encode_integer(static_cast<int64_t>(x + static_cast<uint64_t>(base)), dtype);
  }
};

}  // namespace samebits::detail
