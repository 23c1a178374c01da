#include "samebits/bucketize.hpp"

#include "call/boundaries.hpp"
#include "ops/operators.hpp"

namespace samebits {
namespace {

using namespace detail;

constexpr std::array kBucketTypes = {DType::Int32, DType::Int64};

Tensor search(const Tensor& x, const Tensor& boundaries, const BucketizeOptions& options) {
  Call call(options.execution);
  call.input("x", x, kFloat32);
  call.input("boundaries", boundaries, kFloat32);
  check_dtype("dtype", options.dtype, kBucketTypes);
  const BucketRule rule = BucketRule::torch(options.right);
  const Feature feature{x, checked_boundaries(call, "boundaries", boundaries, rule),
                        call.output(options.out, x.shape(), options.dtype)};
  check_overlap(feature.out, "x", x, InPlace::Allowed);
  check_overlap(feature.out, "boundaries", boundaries, InPlace::Refused);
  call.backend().bucketize(rule, {&feature, 1});
  return feature.out;
}

OutputShapes infer(const Arguments& arguments) { return {arguments.info("x").shape}; }

std::vector<Tensor> run(const Arguments& arguments) {
  return {search(arguments.tensor("x"), arguments.tensor("boundaries"),
                 {.right = arguments.get<bool>("right"),
                  .dtype = arguments.get<DType>("out_dtype"),
                  .out = arguments.out(),
                  .execution = arguments.options().execution})};
}

}  // namespace

Tensor bucketize(const Tensor& x, const Tensor& boundaries, const BucketizeOptions& options) {
  return guarded("bucketize", [&] { return search(x, boundaries, options); });
}

Operator detail::bucketize_operator() {
  const ops::Schema schema{
      .name = "Bucketize",
      .short_name = "bucketize",
      .doc = "torch.bucketize.",
      .types = {{"T", list_of(kFloat32)}},
      .inputs = {{.name = "x", .type = "T", .doc = "Of any shape.", .literal = DType::Float32},
                 {.name = "boundaries",
                  .type = "T",
                  .doc = "Ascending, without NaN.",
                  .form = ops::Form::Vector,
                  .literal = DType::Float32}},
      .attributes = {{.name = "right",
                      .type = ops::AttributeType::Bool,
                      .doc = "Whether a value equal to a boundary goes to the bucket on its right.",
                      .default_value = false},
                     {.name = "out_dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = DType::Int64,
                      .dtypes = list_of(kBucketTypes)}},
      .outputs = {{.name = "y",
                   .type = "out_dtype",
                   .doc = "The boundaries below each value, or all of them for NaN."}}};
  return {schema, infer, run};
}

}  // namespace samebits
