#pragma once

#include <array>
#include <optional>

#include "families/torch_common/releases.hpp"
#include "samebits/dtype.hpp"

namespace samebits::detail {

inline constexpr std::array kRandintTypes = {
    DType::Bool,   DType::UInt8,   DType::Int8,     DType::Int16,   DType::Int32,
    DType::Int64,  DType::Float16, DType::BFloat16, DType::Float32, DType::Float64,
    DType::UInt16, DType::UInt32,  DType::UInt64};

/// The integers that randint draws from. PyTorch chooses them in code that all devices share.
struct IntegerRange {
  int64_t first;
  /// A size of 0 stands for 2^64.
  uint64_t size;
  /// Words of the engine that one element takes: 1 or 2.
  int words;

  /// Checks the dtype and the bounds.
  static IntegerRange of(const TorchRelease& release, DType dtype, std::optional<int64_t> low,
                         std::optional<int64_t> high);
  /// The `range` integers from `base` on, without any check.
  static IntegerRange of_size(const TorchRelease& release, DType dtype, int64_t base,
                              uint64_t range);
};

}  // namespace samebits::detail
