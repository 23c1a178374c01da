#include "call/torch_cuda/fill.hpp"
#include "ops/torch_cuda/functions.hpp"

namespace samebits::detail {

Tensor draw_normal(Draws& draws, const Shape& shape, const NormalOptions& options) {
  Call call(options.execution);
  const NormalArguments given(call, shape, options);
  const Normal first_step =
      Normal::of(draws.release(), options.dtype, given.fill_mean(), given.fill_std());
  Tensor y = fill(call, draws, first_step, shape, options.region, options.out);
  if (given.in_steps())
    given.finish(call, shape, options.region, round_to(options.dtype, given.mean.number), y);
  return y;
}

}  // namespace samebits::detail
