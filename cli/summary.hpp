#pragma once

#include <functional>
#include <string>

#include "samebits/tensor.hpp"

namespace samebits::cli {

/// A tensor as NumPy's print() lays it out. `element` gives the encoded element at some
/// coordinates, and is asked only for those that are shown.
std::string summarize(DType dtype, const Shape& shape,
                      const std::function<uint64_t(const Shape&)>& element);

}  // namespace samebits::cli
