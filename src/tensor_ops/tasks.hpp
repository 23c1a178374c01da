#pragma once

// The tasks of bucketize and the sequence mask, as exec/tasks.hpp describes them. cpu/ and cuda/
// carry them out.

#include <span>

#include "exec/tasks.hpp"
#include "tensor_ops/bucket_rule.hpp"

namespace samebits::detail::tensor_ops {

/// Values to put in buckets. The boundaries are contiguous, aligned, sorted and on the CPU.
struct Feature {
  Tensor values;
  Tensor boundaries;
  Tensor out;
};

/// Finds the buckets of float32 values.
struct Bucketize {
  const BucketRule& rule;
  std::span<const Feature> features;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

struct SequenceMask {
  const Tensor& lengths;
  int32_t maxlen;
  const Tensor& out;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

}  // namespace samebits::detail::tensor_ops
