// On the CPU, PyTorch builds every dropout from a Bernoulli fill, a division and a product.

#include "core/overlap.hpp"
#include "exec/noise_shape.hpp"
#include "families/torch_common/dropout_geometry.hpp"
#include "families/torch_common/layouts.hpp"
#include "families/torch_cpu/generated/bodies.hpp"

namespace samebits::detail::torch_cpu {
namespace {

/// MKL's Bernoulli fill is row-major in any layout.
bool noise_follows_layout(const Machine& machine) {
  return !machine.has_mkl() && machine.release.follows("noise_follows_layout");
}

/// The order in which the noise is drawn, unless it is row-major.
std::optional<Shape> order_of_draws(const Machine& machine, const Shape& whole,
                                    const DropoutOptions& options) {
  if (!options.dim_order) return {};
  strides_in_order(whole, *options.dim_order);
  if (std::is_sorted(options.dim_order->begin(), options.dim_order->end())) return {};
  if (options.noise_shape)
    fail_value("dim_order describes x, and does not apply to a noise_shape's draws");
  return noise_follows_layout(machine) ? options.dim_order : std::nullopt;
}

}  // namespace

DropoutResult draw_dropout(GeneratorLease& lease, const Tensor& x, double p,
                           const DropoutOptions& options) {
  CpuOnlyCall call(options.execution);
  call.input("x", x, kFloats);
  check_probability(p);
  if (options.storage_offset < 0)
    fail_value("storage_offset must be at least 0, got ", options.storage_offset);
  const Machine& machine = lease.machine();
  const Shape whole = options.global_shape.value_or(x.shape());
  const Box local = local_view(x.shape(), options.global_shape, options.region);
  const Shape noise = noise_shape_within(options.noise_shape, whole);
  const Box drawn = options.noise_shape ? noise_region(noise, local) : local;
  const std::optional<Shape> order = order_of_draws(machine, whole, options);
  const bool random = p > 0 && p < 1 && whole.count() > 0;
  if (random && !options.dim_order && !options.noise_shape) {
    const std::optional<TorchTensor> given = with_reordered_noise(call, "x", x);
    if (given && noise_follows_layout(machine)) given->refuse_without_dim_order();
  }
  const DType arithmetic = x.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  const double factor = random ? round_to(x.dtype(), 1 / round_to(arithmetic, 1 - p)) : 1;
  // The kernels multiply a dropped element by 0 times the factor.
  if (std::isinf(factor))
    fail_unsupported("p must leave the kept elements' factor finite in ", x.dtype(), ", got ", p);

  const Tensor y = call.output(options.out, x.shape(), x.dtype());
  check_overlap(y, "x", x, InPlace::Allowed);
  const Tensor mask = call.allocate({packed_mask_bytes(drawn.shape.count())}, DType::UInt8);
  if (!random) {
    call.run(ConstantMask{p < 1, drawn.shape.count(), mask});
  } else if (noise == x.shape() && whole == x.shape() && !order && !machine.has_mkl()) {
    dropout(lease.engine(), Bernoulli::of(machine, DType::Bool, 1 - p), factor, x, y, mask);
    return {y, mask};
  } else {
    const Tensor flags = call.scratch(drawn.shape, DType::Bool);
    const Box box{permuted(drawn.start, order), permuted(drawn.shape, order)};
    const Tensor in_order(flags.data(), DType::Bool, box.shape,
                          permuted(flags.byte_strides(), order));
    fill_bernoulli(lease.engine(), machine, 1 - p, DType::Bool,
                   {permuted(noise, order), box, in_order});
    call.run(PackMask{flags, mask});
  }
  if (p > 0) {
    call.run(ApplyMask{mask, draw_of_position(drawn.shape, x.shape()), factor, x, y});
  } else if (!same_elements(x, y)) {
    call.run(Copy{x, y});
  }
  return {y, mask};
}

}  // namespace samebits::detail::torch_cpu
