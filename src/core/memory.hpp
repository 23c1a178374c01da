#pragma once

#include "samebits/tensor.hpp"

namespace samebits::detail {

/// A row-major CPU tensor whose elements are not set. Its data is never null.
Tensor host_tensor(const Shape& shape, DType dtype);

}  // namespace samebits::detail
