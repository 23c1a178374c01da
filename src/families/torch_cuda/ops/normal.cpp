#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/ops/fill.hpp"

namespace samebits::detail::torch_cuda {

Tensor draw_normal(GeneratorLease& lease, const Shape& shape, const NormalOptions& options) {
  Call call(options.execution);
  const NormalArguments moments(call, shape, options);
  const Normal distribution =
      Normal::of(lease.release(), options.dtype, moments.fill_mean(), moments.fill_std());
  return fill(call, lease, distribution, shape, options.region, options.out,
              moments.in_steps() ? &moments : nullptr);
}

}  // namespace samebits::detail::torch_cuda
