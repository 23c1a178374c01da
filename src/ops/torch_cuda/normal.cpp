#include "call/torch_cuda/fill.hpp"
#include "ops/torch_cuda/functions.hpp"

namespace samebits::detail {

Tensor draw_normal(Draws& draws, const Shape& shape, const NormalOptions& options) {
  Call call(options.execution);
  const NormalArguments given(call, shape, options);
  const Normal first_step =
      Normal::of(draws.release(), options.dtype, given.fill_mean(), given.fill_std());
  if (!given.in_steps()) return fill(call, draws, first_step, shape, options.region, options.out);
  const std::array steps =
      given.steps(shape, options.region, round_to(options.dtype, given.mean.number));
  return fill(call, draws, first_step, shape, options.region, options.out, steps);
}

}  // namespace samebits::detail
