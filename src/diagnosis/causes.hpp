#pragma once

#include <optional>
#include <span>

#include "diagnosis/pair.hpp"

namespace samebits::detail::diagnosis {

/// Why two contiguous CPU tensors are not equal. `seeds` may have drawn them.
std::optional<Cause> find_cause(const Tensor& first, const Tensor& second,
                                std::span<const uint64_t> seeds);

}  // namespace samebits::detail::diagnosis
