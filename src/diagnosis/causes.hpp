#pragma once

#include <optional>
#include <span>
#include <string>

#include "samebits/tensor.hpp"

namespace samebits::detail::diagnosis {

struct Cause {
  const char* name;
  std::string explanation;
};

/// For two contiguous CPU tensors that are not equal. `seeds` are hints.
std::optional<Cause> find_cause(const Tensor& first, const Tensor& second,
                                std::span<const uint64_t> seeds);

/// An element of any dtype, as the nearest double.
double number_at(const Tensor& contiguous, int64_t position);

}  // namespace samebits::detail::diagnosis
