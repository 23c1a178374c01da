// In-place, feature and alpha dropout, whose masks PyTorch draws with its Bernoulli fill.

#include "families/torch_cuda/unfused_dropout.hpp"

#include <algorithm>

#include "core/overlap.hpp"
#include "exec/noise_shape.hpp"
#include "families/torch_common/dropout_geometry.hpp"
#include "families/torch_common/layouts.hpp"
#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/ops/fill.hpp"

namespace samebits::detail::torch_cuda {

namespace {

/// The noise shape with one draw for each sample and channel.
Shape channel_shape(const Shape& x) {
  if (x.rank() < 2) fail_value("x must have at least 2 axes, got shape ", x);
  Shape noise = x;
  for (int axis = 2; axis < x.rank(); ++axis) noise[axis] = 1;
  return noise;
}

/// PyTorch fills the noise in the order of its memory, and in x's dtype.
void draw_mask(const Call& call, GeneratorLease& lease, DType dtype, double p, const Shape& noise,
               const Box& drawn, const std::optional<Shape>& order, const Tensor& mask) {
  Bernoulli keeps = Bernoulli::of(lease.release(), dtype, 1 - p);
  const FillLayout layout = fill_layout(lease, keeps, noise.count());
  keeps.dtype = DType::Bool;
  const Tensor flags = call.scratch(drawn.shape, DType::Bool);
  const Box box{permuted(drawn.start, order), permuted(drawn.shape, order)};
  const IndexMap region = IndexMap::of(box, dense_strides(permuted(noise, order)));
  call.run(Fill{{{lease.reserve(layout.increment()), layout, region}, keeps},
                {flags.data(), DType::Bool, box.shape, permuted(flags.byte_strides(), order),
                 flags.device()}});
  call.run(PackMask{flags, mask});
}

enum class DropoutForm { Plain, Alpha };

/// Options with a dim_order are those of a dropout by element. The others drop whole channels.
template <class Options>
DropoutResult drop(GeneratorLease& lease, const Tensor& x, double p, DropoutForm form,
                   const Options& options) {
  constexpr bool kByElement = requires { options.dim_order; };
  Call call(options.execution);
  call.input("x", x, kFloats);
  check_probability(p);
  const Box local = local_view(x.shape(), options.global_shape, options.region);
  const Shape whole = options.global_shape.value_or(x.shape());
  const Shape noise = kByElement ? whole : channel_shape(whole);
  const Box drawn = kByElement ? local : noise_region(noise, local);
  const bool random = p > 0 && p < 1 && whole.count() > 0;
  std::optional<Shape> order;
  if constexpr (kByElement) {
    if (options.dim_order) strides_in_order(whole, *options.dim_order);
    if (random && options.dim_order &&
        !std::is_sorted(options.dim_order->begin(), options.dim_order->end()) &&
        lease.release().follows("noise_follows_layout")) {
      order = options.dim_order;
    }
    if (random && !options.dim_order) {
      const std::optional<TorchTensor> given = with_reordered_noise(call, "x", x);
      if (given && lease.release().follows("noise_follows_layout"))
        given->refuse_without_dim_order();
    }
  }

  const UnfusedSteps steps = !random ? UnfusedSteps{1}
                             : form == DropoutForm::Alpha
                                 ? UnfusedSteps::alpha(x.dtype(), p)
                                 : UnfusedSteps::plain(lease.release(), x.dtype(), p);
  // The kernels multiply a dropped element by 0 times the factor.
  if (std::isinf(steps.factor))
    fail_unsupported("p must leave the kept elements' factor finite in ", x.dtype(), ", got ", p);

  const Tensor y = call.output(options.out, x.shape(), x.dtype());
  check_overlap(y, "x", x, InPlace::Allowed);
  const Tensor mask = call.allocate({packed_mask_bytes(drawn.shape.count())}, DType::UInt8);
  const IndexMap bits = draw_of_position(drawn.shape, x.shape());
  if (!random) {
    call.run(ConstantMask{p < 1, drawn.shape.count(), mask});
    if (p == 1) {
      call.run(ApplyMask{mask, bits, 1, x, y});
    } else if (!same_elements(x, y)) {
      call.run(Copy{x, y});
    }
    return {y, mask};
  }
  draw_mask(call, lease, x.dtype(), p, noise, drawn, order, mask);
  call.run(ApplyMask{mask, bits, steps.factor, x, y});
  if (form == DropoutForm::Alpha)
    call.run(ShiftByMask{mask, bits, steps.kept_shift, steps.dropped_shift, y});
  return {y, mask};
}

OutputShapes unfused_shapes(const Arguments& arguments, bool by_channel) {
  const std::optional<Shape>& x = arguments.info("x").shape;
  if (!x) return {x, Shape{ops::kUnknown}};
  const Shape noise = by_channel ? channel_shape(*x) : *x;
  const bool known = std::count(noise.begin(), noise.end(), ops::kUnknown) == 0;
  return {x, Shape{known ? packed_mask_bytes(noise.count()) : ops::kUnknown}};
}

}  // namespace

DropoutResult draw_inplace_dropout(GeneratorLease& lease, const Tensor& x, double p,
                                   const InplaceDropoutOptions& options) {
  return drop(lease, x, p, DropoutForm::Plain, options);
}

DropoutResult draw_feature_dropout(GeneratorLease& lease, const Tensor& x, double p,
                                   const FeatureDropoutOptions& options) {
  return drop(lease, x, p, DropoutForm::Plain, options);
}

DropoutResult draw_alpha_dropout(GeneratorLease& lease, const Tensor& x, double p,
                                 const AlphaDropoutOptions& options) {
  return drop(lease, x, p, DropoutForm::Alpha, options);
}

DropoutResult draw_feature_alpha_dropout(GeneratorLease& lease, const Tensor& x, double p,
                                         const FeatureAlphaDropoutOptions& options) {
  return drop(lease, x, p, DropoutForm::Alpha, options);
}

OutputShapes infer_dropout_by_element(const Arguments& arguments) {
  return unfused_shapes(arguments, false);
}

OutputShapes infer_dropout_by_channel(const Arguments& arguments) {
  return unfused_shapes(arguments, true);
}

}  // namespace samebits::detail::torch_cuda
