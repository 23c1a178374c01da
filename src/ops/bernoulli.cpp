#include "ops/random.hpp"

namespace samebits {
namespace {

using namespace detail;

Tensor draw(const Shape& shape, const Operand& operand, Draws&& draws,
            const BernoulliOptions& options) {
  const DType dtype = options.dtype;
  check_dtype("dtype", dtype, kResultTypes);
  const int64_t count = shape.count();
  Call call(options.execution);
  const Moment p = read_operand(call, "p", operand, shape);
  if (!p.tensor.defined()) {
    check_probability(p.number);
    const Transform transform{.distribution = Distribution::Bernoulli,
                              .dtype = dtype,
                              .lanes = dtype == DType::Float64 ? 2 : 4,
                              .p = p.number,
                              .threshold = word_threshold(static_cast<float>(p.number))};
    return Fill(call, draws, transform, shape, options.region, options.out).run();
  }

  call.check_range("p", p.tensor, 0, 1, "in [0, 1]");
  const Box box = resolve(options.region, shape);
  const Tensor part = operand_part(p.tensor, shape, options.region);
  Tensor y = call.output(options.out, box.shape, dtype);
  check_overlap(y, "p", part, InPlace::Allowed);
  const Cursor cursor = draws.reserve(count > 0 ? kTensorBernoulliIncrement : 0);
  call.backend().bernoulli(cursor, IndexMap::of(box, dense_strides(shape)), part, y);
  return y;
}

OutputShapes infer(const Arguments& arguments) { return infer_fill(arguments, {"p"}); }

std::vector<Tensor> run(const Arguments& arguments) {
  return {draw(*arguments.sizes("shape"), arguments.tensor("p"), Draws(stream_of(arguments)),
               {.dtype = arguments.get<DType>("dtype"),
                .region = arguments.options().region,
                .execution = arguments.options().execution})};
}

}  // namespace

Tensor bernoulli(const Shape& shape, const Operand& p, const Stream& stream,
                 const BernoulliOptions& options) {
  return guarded("bernoulli", [&] { return draw(shape, p, Draws(stream), options); });
}

Tensor Generator::bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options) {
  return guarded("bernoulli", [&] { return draw(shape, p, Draws(&stream_), options); });
}

Operator detail::stateless_bernoulli_operator() {
  const RandomSchema schema{
      .name = "StatelessBernoulli",
      .short_name = "bernoulli",
      .doc = "Tensor.bernoulli_, as a GPU draws it.",
      .inputs = {{.name = "p",
                  .type = "P",
                  .doc =
                      "The probability of 1: a number, or a tensor that broadcasts to the shape.",
                  .literal = DType::Float32,
                  .operand = true}},
      .input_dtypes = list_of(kFloats),
      .dtypes = list_of(kResultTypes),
      .default_dtype = DType::Bool};
  return {schema.build(), infer, run};
}

}  // namespace samebits
