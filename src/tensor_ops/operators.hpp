#pragma once

// The operators that draw nothing. Each has its schema beside its body.

#include "registry/operator.hpp"

namespace samebits::detail::tensor_ops {

Operator dropout_grad_operator();

Operator boosted_trees_bucketize_operator();
Operator bucketize_operator();
Operator sequence_mask_operator();

inline std::vector<Operator> operators() {
  return {dropout_grad_operator(), boosted_trees_bucketize_operator(), bucketize_operator(),
          sequence_mask_operator()};
}

}  // namespace samebits::detail::tensor_ops
