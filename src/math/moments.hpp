#pragma once

#include "core/element.hpp"

namespace samebits::detail {

/// The steps that follow the fill when normal's mean or std is a tensor. Each rounds by itself. In
/// double they round as they would in float32, since it has more than twice the digits.
SAMEBITS_HD uint64_t apply_moments(double z, double mean, double std, DType dtype) {
  return encode_double(round_to(dtype, z * std) + mean, dtype);
}

}  // namespace samebits::detail
