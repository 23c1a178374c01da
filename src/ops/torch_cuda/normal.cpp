#include "call/torch_cuda/fill.hpp"
#include "ops/torch_cuda/functions.hpp"

namespace samebits::detail {

Tensor draw_normal(Draws& draws, const Shape& shape, const NormalOptions& options) {
  const DType dtype = options.dtype;
  check_dtype("dtype", dtype, Normal::kDTypes);
  shape.count();
  Call call(options.execution);
  const Moment mean = read_operand(call, "mean", options.mean, shape);
  const Moment std = read_operand(call, "std", options.std, shape);
  if (std.tensor.defined()) call.check_range("std", std.tensor, 0, INFINITY, "at least 0");
  check_overlap(options.out, "mean", mean.tensor, InPlace::Refused);
  check_overlap(options.out, "std", std.tensor, InPlace::Refused);

  // With a tensor among them, PyTorch leaves the mean, and a tensor std, to steps of their own.
  const bool in_steps = mean.tensor.defined() || std.tensor.defined();
  const Normal first_step = Normal::of(draws.release(), dtype, in_steps ? 0 : mean.number,
                                       std.tensor.defined() ? 1 : std.number);
  Tensor y = fill(call, draws, first_step, shape, options.region, options.out);
  if (in_steps) {
    call.backend().apply_moments(
        {operand_part(mean.tensor, shape, options.region), round_to(dtype, mean.number)},
        {operand_part(std.tensor, shape, options.region), 1}, y);
  }
  return y;
}

}  // namespace samebits::detail
