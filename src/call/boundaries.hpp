#pragma once

#include <cmath>

#include "call/operator.hpp"

namespace samebits::detail {

/// Boundaries as the back ends take them. Throws unless they ascend under the rule.
inline Tensor checked_boundaries(const Call& call, std::string_view name, const Tensor& boundaries,
                                 const BucketRule& rule) {
  if (boundaries.rank() != 1) fail_value(name, " must have rank 1, got shape ", boundaries.shape());
  if (boundaries.size() > INT32_MAX) {
    fail_value(name, " must have at most ", INT32_MAX, " elements, got ", boundaries.size());
  }
  Tensor sorted = call.on_host(boundaries);
  const std::span<const float> values = sorted.values<float>();
  const auto key = [&](size_t i) { return rule.boundary_key(bit_cast<uint32_t>(values[i])); };
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) fail_value(name, " must hold no NaN, got one at position ", i);
    if (i > 0 && key(i) < key(i - 1)) {
      fail_value(name, " must ascend, got ", values[i], " after ", values[i - 1], " at position ",
                 i);
    }
  }
  return sorted;
}

}  // namespace samebits::detail
