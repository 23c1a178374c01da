#include <cmath>
#include <limits>

#include "exec/noise_shape.hpp"
#include "families/torch_common/arguments.hpp"
#include "samebits/dropout.hpp"
#include "tensor_ops/operators.hpp"

namespace samebits {
namespace {

using namespace detail;
using namespace detail::tensor_ops;

constexpr std::array kMaskType = {DType::UInt8};

Tensor backward(const Tensor& dy, const Tensor& mask, double scale,
                const DropoutBackwardOptions& options) {
  Call call(options.execution);
  call.input("dy", dy, kFloats);
  call.input("mask", mask, kMaskType);
  const Shape noise = noise_shape_within(options.noise_shape, dy.shape());
  check_mask_shape(mask.shape(), noise.count());
  Tensor dx = call.output(options.out, dy.shape(), dy.dtype());
  check_overlap(dx, "dy", dy, InPlace::Allowed);
  check_overlap(dx, "mask", mask, InPlace::Refused);
  // The vector kernels need a NaN without a payload.
  if (std::isnan(scale)) scale = std::numeric_limits<double>::quiet_NaN();
  call.run(ApplyMask{call.contiguous(mask), draw_of_position(noise, dy.shape()), scale, dy, dx});
  return dx;
}

OutputShapes infer_dropout_grad(const Arguments& arguments) {
  if (arguments.info("grad_y").dtype == DType::Float64) {
    check_dtype("scale, for a float64 gradient,", arguments.info("scale").dtype,
                std::array{DType::Float64});
  }
  const int64_t draws = infer_draws(arguments, "grad_y");
  const std::optional<Shape>& mask = arguments.info("mask").shape;
  if (draws >= 0 && mask && (*mask)[0] >= 0) check_mask_shape(*mask, draws);
  return {arguments.info("grad_y").shape};
}

std::vector<Tensor> run_dropout_grad(const Arguments& arguments) {
  return {backward(arguments.tensor("grad_y"), arguments.tensor("mask"), arguments.number("scale"),
                   {.noise_shape = arguments.sizes("noise_shape"),
                    .out = arguments.out(),
                    .execution = arguments.options().execution})};
}

}  // namespace

Tensor dropout_backward(const Tensor& dy, const Tensor& mask, double p,
                        const DropoutBackwardOptions& options) {
  return guarded("dropout_backward", [&] {
    check_probability(p);
    // The scale is rounded only at the end, so it can be an ulp from the forward pass's.
    return backward(dy, mask, p == 1 ? 0 : 1 / (1 - p), options);
  });
}

Tensor unpack_mask(const Tensor& mask, const Shape& shape, const Execution& execution) {
  return guarded("unpack_mask", [&] {
    Call call(execution);
    call.input("mask", mask, kMaskType);
    check_mask_shape(mask.shape(), shape.count());
    Tensor flags = call.allocate(shape, DType::Bool);
    call.run(UnpackMask{call.contiguous(mask), flags});
    return flags;
  });
}

Operator detail::tensor_ops::dropout_grad_operator() {
  const ops::Schema schema{
      .name = "DropOutV3Grad",
      .short_name = "dropout-backward",
      .doc = "The gradient of DropOutV3, from its packed mask.",
      .types = {{"T", list_of(kFloats)},
                {"Mask", list_of(kMaskType)},
                {"Index", {DType::Int64}},
                {"Scale", {DType::Float32, DType::Float64}}},
      .inputs =
          {{.name = "grad_y", .type = "T", .doc = "Of rank 1 to 8.", .literal = DType::Float32},
           {.name = "mask",
            .type = "Mask",
            .doc = "The mask of DropOutV3.",
            .form = ops::Form::Vector,
            .literal = DType::UInt8},
           {.name = "noise_shape",
            .type = "Index",
            .doc = "The noise_shape of DropOutV3.",
            .arity = ops::Arity::Optional,
            .form = ops::Form::Vector,
            .literal = DType::Int64},
           {.name = "scale",
            .type = "Scale",
            .doc =
                "1 / (1 - p), or 0 if p is 1. It is rounded to float32 unless grad_y is float64.",
            .form = ops::Form::OneElement,
            .literal = DType::Float64}},
      .attributes = {},
      .outputs = {
          {.name = "grad_x", .type = "T", .doc = "grad_y times the mask times the scale."}}};
  return {schema, infer_dropout_grad, run_dropout_grad};
}

}  // namespace samebits
