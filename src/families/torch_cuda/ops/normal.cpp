#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/ops/fill.hpp"

namespace samebits::detail::torch_cuda {

Tensor draw_normal(GeneratorLease& lease, const Shape& shape, const NormalOptions& options) {
  Call call(options.execution);
  const NormalArguments given(call, shape, options);
  const Normal first_step =
      Normal::of(lease.release(), options.dtype, given.fill_mean(), given.fill_std());
  return fill(call, lease, first_step, shape, options.region, options.out,
              given.in_steps() ? &given : nullptr);
}

}  // namespace samebits::detail::torch_cuda
