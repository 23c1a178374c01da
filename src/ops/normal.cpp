#include <cmath>
#include <limits>

#include "ops/random.hpp"

namespace samebits {
namespace {

using namespace detail;

/// In the arithmetic type of `dtype`. A NaN loses its payload, as the vector kernels require.
double arithmetic_value(double value, DType dtype) {
  if (std::isnan(value)) return std::numeric_limits<double>::quiet_NaN();
  return dtype == DType::Float64 ? value : static_cast<float>(value);
}

Tensor draw(const Shape& shape, Draws&& draws, const NormalOptions& options) {
  const DType dtype = options.dtype;
  check_dtype("dtype", dtype, kFloats);
  shape.count();
  Call call(options.execution);
  const Moment mean = read_operand(call, "mean", options.mean, shape);
  const Moment std = read_operand(call, "std", options.std, shape);
  if (std.tensor.defined()) {
    call.check_range("std", std.tensor, 0, INFINITY, "at least 0");
  } else if (!(std.number >= 0)) {
    fail_value("std must be at least 0, got ", std.number);
  }
  check_overlap(options.out, "mean", mean.tensor, InPlace::Refused);
  check_overlap(options.out, "std", std.tensor, InPlace::Refused);

  // With a tensor among them, PyTorch leaves the mean, and a tensor std, to steps of their own.
  const bool in_steps = mean.tensor.defined() || std.tensor.defined();
  const Transform transform{.distribution = Distribution::Normal,
                            .dtype = dtype,
                            .lanes = dtype == DType::Float64 ? 2 : 4,
                            .scale = std.tensor.defined() ? 1 : arithmetic_value(std.number, dtype),
                            .shift = in_steps ? 0 : arithmetic_value(mean.number, dtype)};
  Tensor y = Fill(call, draws, transform, shape, options.region, options.out).run();
  if (in_steps) {
    call.backend().apply_moments(
        {operand_part(mean.tensor, shape, options.region), round_to(dtype, mean.number)},
        {operand_part(std.tensor, shape, options.region), 1}, y);
  }
  return y;
}

OutputShapes infer(const Arguments& arguments) { return infer_fill(arguments, {"mean", "std"}); }

std::vector<Tensor> run(const Arguments& arguments) {
  return {draw(*arguments.sizes("shape"), Draws(stream_of(arguments)),
               {.mean = arguments.tensor("mean"),
                .std = arguments.tensor("std"),
                .dtype = arguments.get<DType>("dtype"),
                .region = arguments.options().region,
                .execution = arguments.options().execution})};
}

}  // namespace

Tensor normal(const Shape& shape, const Stream& stream, const NormalOptions& options) {
  return guarded("normal", [&] { return draw(shape, Draws(stream), options); });
}

Tensor Generator::normal(const Shape& shape, const NormalOptions& options) {
  return guarded("normal", [&] { return draw(shape, Draws(&stream_), options); });
}

Operator detail::stateless_normal_operator() {
  const RandomSchema schema{
      .name = "StatelessNormal",
      .short_name = "normal",
      .doc = "torch.randn and torch.normal, as a GPU draws them.",
      .inputs = {{.name = "mean",
                  .type = "Mean",
                  .doc = "A number, or a tensor that broadcasts to the shape.",
                  .fallback = Tensor::scalar(0.0),
                  .literal = DType::Float32,
                  .operand = true},
                 {.name = "std",
                  .type = "Std",
                  .doc = "A number, or a tensor that broadcasts to the shape; at least 0.",
                  .fallback = Tensor::scalar(1.0),
                  .literal = DType::Float32,
                  .operand = true}},
      .input_dtypes = list_of(kFloats),
      .dtypes = list_of(kFloats),
      .default_dtype = DType::Float32,
      .assumes_gpu = true};
  return {schema.build(), infer, run};
}

}  // namespace samebits
