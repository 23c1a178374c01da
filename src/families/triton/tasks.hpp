#pragma once

#include "exec/tasks.hpp"
#include "families/triton/values.hpp"
#include "samebits/triton.hpp"

namespace samebits::detail::triton {

/// What the results need to know beside their offsets.
struct Plan {
  uint64_t seed;
  Distribution distribution;
  /// 1 or kMostResults.
  int results;
};

/// This family's one task, as exec/tasks.hpp describes them. A result may be the offsets' memory.
struct Draw {
  Plan plan;
  const samebits::triton::Offsets& offsets;
  const std::array<Tensor, kMostResults>& out;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

}  // namespace samebits::detail::triton
