#pragma once

#include <string>

#include "engines/alea.hpp"
#include "exec/tasks.hpp"

namespace samebits::detail::tfjs {

/// A number as JavaScript prints it, which is how it becomes a seed.
std::string javascript_text(double number);

/// TF.js multiplies an element by floor(u + keep) / keep. That floor is the number of the
/// thresholds kept_from and doubled_from that the draw reaches; kNever is above every draw.
struct DropoutPlan {
  static constexpr int64_t kNever = int64_t{1} << 32;

  Alea state;
  int64_t kept_from;
  int64_t doubled_from;
  float scale;
  /// The number of draws.
  int64_t count;
};

DropoutPlan plan_dropout(const Alea& state, double rate, int64_t count);

/// This family's one task, as exec/tasks.hpp describes them.
struct Dropout {
  const DropoutPlan& plan;
  /// Takes each position of x to its draw.
  const IndexMap& draws;
  const Tensor& x;
  const Tensor& y;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

}  // namespace samebits::detail::tfjs
