#pragma once

#include "call/operator.hpp"

namespace samebits::detail {

/// From the operators on the CUDA stream.
std::vector<Operator> torch_cpu_operators(const std::vector<Operator>& cuda);

}  // namespace samebits::detail
