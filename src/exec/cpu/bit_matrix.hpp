#pragma once

#include "samebits/tensor.hpp"

namespace samebits::detail::cpu {

/// Two packed masks hold `batches` matrices of bits each. Those of `to` have `rows` rows of
/// `columns`, and are the transposes of those of `from`.
void transpose_bits(const Tensor& from, int64_t batches, int64_t rows, int64_t columns,
                    const Tensor& to);

}  // namespace samebits::detail::cpu
