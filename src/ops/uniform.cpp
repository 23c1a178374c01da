#include <cmath>

#include "ops/random.hpp"

namespace samebits {
namespace {

using namespace detail;

Tensor draw(const Shape& shape, Draws&& draws, const UniformOptions& options) {
  const DType dtype = options.dtype;
  check_dtype("dtype", dtype, kFloats);
  const double largest = largest_float(dtype);
  for (const auto& [name, bound] : {std::pair{"low", options.low}, {"high", options.high}}) {
    if (!(std::fabs(bound) <= largest))
      fail_value(name, " must be finite in ", dtype, ", got ", bound);
  }
  if (options.low > options.high) {
    fail_value("low must be at most high, got ", options.low, " and ", options.high);
  }
  if (options.high - options.low > largest) {
    fail_value("high - low must be finite in ", dtype, ", got ", options.high, " - ", options.low);
  }
  const double low = round_to(dtype, options.low);
  const double high = round_to(dtype, options.high);
  const Transform transform{.distribution = Distribution::Uniform,
                            .dtype = dtype,
                            .lanes = dtype == DType::Float64 ? 2 : 4,
                            .scale = round_to(dtype, high - low),
                            .shift = low,
                            .high = high};
  Call call(options.execution);
  return Fill(call, draws, transform, shape, options.region, options.out).run();
}

OutputShapes infer(const Arguments& arguments) { return infer_fill(arguments); }

std::vector<Tensor> run(const Arguments& arguments) {
  return {draw(*arguments.sizes("shape"), Draws(stream_of(arguments)),
               {.low = arguments.number("low"),
                .high = arguments.number("high"),
                .dtype = arguments.get<DType>("dtype"),
                .region = arguments.options().region,
                .execution = arguments.options().execution})};
}

}  // namespace

Tensor uniform(const Shape& shape, const Stream& stream, const UniformOptions& options) {
  return guarded("uniform", [&] { return draw(shape, Draws(stream), options); });
}

Tensor Generator::uniform(const Shape& shape, const UniformOptions& options) {
  return guarded("uniform", [&] { return draw(shape, Draws(&stream_), options); });
}

Operator detail::stateless_uniform_operator() {
  const RandomSchema schema{.name = "StatelessUniform",
                            .short_name = "uniform",
                            .doc = "torch.rand and Tensor.uniform_, as a GPU draws them.",
                            .inputs = {{.name = "low",
                                        .type = "Low",
                                        .doc = "The lowest value.",
                                        .form = ops::Form::OneElement,
                                        .fallback = Tensor::scalar(0.0),
                                        .literal = DType::Float64},
                                       {.name = "high",
                                        .type = "High",
                                        .doc = "The value that all are below.",
                                        .form = ops::Form::OneElement,
                                        .fallback = Tensor::scalar(1.0),
                                        .literal = DType::Float64}},
                            .input_dtypes = {DType::Float64, DType::Int64},
                            .dtypes = list_of(kFloats),
                            .default_dtype = DType::Float32};
  return {schema.build(), infer, run};
}

}  // namespace samebits
