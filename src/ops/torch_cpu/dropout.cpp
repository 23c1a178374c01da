// On the CPU, PyTorch builds every dropout from a Bernoulli fill, a division and a product.

#include "call/noise.hpp"
#include "call/parts.hpp"
#include "core/overlap.hpp"
#include "ops/torch_cpu/functions.hpp"

namespace samebits::detail::cpu_stream {
namespace {

/// The order in which the noise is drawn, unless it is row-major.
std::optional<Shape> order_of_draws(const Machine& machine, const Shape& whole,
                                    const DropoutOptions& options) {
  if (!options.dim_order) return {};
  strides_in_order(whole, *options.dim_order);
  if (std::is_sorted(options.dim_order->begin(), options.dim_order->end())) return {};
  if (options.noise_shape)
    fail_value("dim_order describes x, and does not apply to a noise_shape's draws");
  if (machine.has_mkl() || !machine.release.follows("noise_follows_layout")) return {};
  return options.dim_order;
}

}  // namespace

DropoutResult draw_dropout(Turn& turn, const Tensor& x, double p, const DropoutOptions& options) {
  HostCall call(options.execution);
  call.input("x", x, kFloats);
  check_probability(p);
  if (options.storage_offset < 0)
    fail_value("storage_offset must be at least 0, got ", options.storage_offset);
  const Machine& machine = turn.machine();
  const Shape whole = options.global_shape.value_or(x.shape());
  const Box part = place_of(x.shape(), options.global_shape, options.region);
  const Shape noise = noise_shape_within(options.noise_shape, whole);
  const Box drawn = options.noise_shape ? noise_part(noise, part) : part;
  const std::optional<Shape> order = order_of_draws(machine, whole, options);
  const bool random = p > 0 && p < 1 && whole.count() > 0;
  const DType arithmetic = x.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  const double factor = random ? round_to(x.dtype(), 1 / round_to(arithmetic, 1 - p)) : 1;
  // The kernels multiply a dropped element by 0 times the factor.
  if (std::isinf(factor))
    fail_unsupported("p must leave the kept elements' factor finite in ", x.dtype(), ", got ", p);

  const Tensor y = call.output(options.out, x.shape(), x.dtype());
  check_overlap(y, "x", x, InPlace::Allowed);
  const Tensor mask = call.allocate({packed_mask_bytes(drawn.shape.count())}, DType::UInt8);
  const Backend& backend = call.backend();
  if (!random) {
    backend.constant_mask(p < 1, drawn.shape.count(), mask);
  } else if (noise == x.shape() && whole == x.shape() && !order && !machine.has_mkl()) {
    dropout(turn.engine(), Bernoulli::of(machine, DType::Bool, 1 - p), factor, x, y, mask);
    return {y, mask};
  } else {
    const Tensor flags = call.scratch(drawn.shape, DType::Bool);
    const Box box{permuted(drawn.start, order), permuted(drawn.shape, order)};
    const Tensor in_order(flags.data(), DType::Bool, box.shape,
                          permuted(flags.byte_strides(), order));
    fill_bernoulli(turn, 1 - p, DType::Bool, {permuted(noise, order), box, in_order});
    backend.pack_mask(flags, mask);
  }
  if (p > 0) {
    backend.apply_mask(mask, draw_of_position(drawn.shape, x.shape()), factor, x, y);
  } else if (!same_elements(x, y)) {
    backend.copy(x, y);
  }
  return {y, mask};
}

}  // namespace samebits::detail::cpu_stream
