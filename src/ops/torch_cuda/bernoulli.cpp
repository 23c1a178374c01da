#include "call/torch_cuda/fill.hpp"
#include "ops/torch_cuda/functions.hpp"

namespace samebits::detail {

Tensor draw_bernoulli(Draws& draws, const Shape& shape, const Operand& p,
                      const BernoulliOptions& options) {
  const DType dtype = options.dtype;
  check_dtype("dtype", dtype, Bernoulli::kDTypes);
  const int64_t count = shape.count();
  Call call(options.execution);
  const auto [chances, chance] = read_operand(call, "p", p, shape);
  if (!chances.defined()) {
    return fill(call, draws, Bernoulli::of(draws.release(), dtype, chance), shape, options.region,
                options.out);
  }

  call.check_range("p", chances, 0, 1, "in [0, 1]");
  const Box box = resolve(options.region, shape);
  const Tensor part = operand_part(chances, shape, options.region);
  Tensor y = call.output(options.out, box.shape, dtype);
  check_overlap(y, "p", part, InPlace::Allowed);
  const Cursor cursor = draws.reserve(count > 0 ? kTensorBernoulliIncrement : 0);
  call.backend().bernoulli(cursor, IndexMap::of(box, dense_strides(shape)), part, y);
  return y;
}

}  // namespace samebits::detail
