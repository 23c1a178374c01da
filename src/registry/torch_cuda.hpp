#pragma once

#include "call/operator.hpp"

namespace samebits::detail {

/// In the order of signatures.toml.
std::vector<Operator> torch_cuda_operators();

}  // namespace samebits::detail
