#pragma once

// The operators whose schemas are written by hand, each beside its operator.

#include "call/operator.hpp"

namespace samebits::detail {

Operator dropout_operator();
Operator dropout_grad_operator();
Operator tfjs_dropout_operator();
Operator boosted_trees_bucketize_operator();
Operator bucketize_operator();
Operator sequence_mask_operator();

}  // namespace samebits::detail
