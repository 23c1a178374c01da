#pragma once

#include <cmath>

#include "registry/operator.hpp"
#include "tensor_ops/bucket_rule.hpp"

namespace samebits::detail::tensor_ops {

/// Boundaries of type T, contiguous and on the CPU. Throws unless their keys ascend.
template <class T, class Key>
Tensor checked_boundaries(const Call& call, std::string_view name, const Tensor& boundaries,
                          const Key& key) {
  if (boundaries.rank() != 1) fail_value(name, " must have rank 1, got shape ", boundaries.shape());
  if (boundaries.size() > INT32_MAX) {
    fail_value(name, " must have at most ", INT32_MAX, " elements, got ", boundaries.size());
  }
  Tensor sorted = call.on_host(boundaries);
  const std::span<const T> values = sorted.values<T>();
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(static_cast<double>(values[i])))
      fail_value(name, " must hold no NaN, got one at position ", i);
    if (i > 0 && key(values[i]) < key(values[i - 1])) {
      fail_value(name, " must ascend, got ", values[i], " after ", values[i - 1], " at position ",
                 i);
    }
  }
  return sorted;
}

/// Float32 boundaries as the back ends take them.
inline Tensor checked_boundaries(const Call& call, std::string_view name, const Tensor& boundaries,
                                 const BucketRule& rule) {
  return checked_boundaries<float>(call, name, boundaries, [&](float value) {
    return rule.boundary_key(bit_cast<uint32_t>(value));
  });
}

}  // namespace samebits::detail::tensor_ops
