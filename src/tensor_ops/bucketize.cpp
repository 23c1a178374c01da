#include "samebits/bucketize.hpp"

#include "tensor_ops/boundaries.hpp"
#include "tensor_ops/cpu/wide_bucketize.hpp"
#include "tensor_ops/operators.hpp"
#include "tensor_ops/tasks.hpp"

namespace samebits {
namespace {

using namespace detail;
using namespace detail::tensor_ops;

constexpr std::array kBucketTypes = {DType::Int32, DType::Int64};

constexpr std::array kValueTypes = {DType::Bool,    DType::UInt8,   DType::Int8,    DType::Int16,
                                    DType::Int32,   DType::Int64,   DType::Float16, DType::BFloat16,
                                    DType::Float32, DType::Float64, DType::UInt16,  DType::UInt32};

/// The dtype in which PyTorch compares, with int64 for any two integers.
DType promoted(const Tensor& x, DType boundaries) {
  if (is_floating(x.dtype()) != is_floating(boundaries))
    return is_floating(boundaries) ? boundaries : x.dtype();
  if (!is_floating(boundaries)) return DType::Int64;
  // A tensor of rank 0 does not promote boundaries that are floats too.
  if (x.rank() == 0 || x.dtype() == boundaries) return boundaries;
  return std::max({x.dtype(), boundaries, DType::Float32});
}

/// The tensor rounded to `common`, and then widened to float32 or 64 bits, which changes no order.
Tensor searchable(const Call& call, const Tensor& tensor, DType common) {
  const DType searched = item_size(common) == 8 ? common : DType::Float32;
  if (tensor.dtype() == searched && tensor.dtype() == common) return tensor;
  const Tensor host = tensor.device().is_cuda() ? call.on_host(tensor) : tensor;
  return (host.dtype() == common || common == searched ? host : host.to(common)).to(searched);
}

void search_wide(const Call& call, const Tensor& x, const Tensor& boundaries, bool right,
                 const Tensor& y) {
  const Tensor sorted =
      x.dtype() == DType::Float64
          ? checked_boundaries<double>(call, "boundaries", boundaries, std::identity())
          : checked_boundaries<int64_t>(call, "boundaries", boundaries, std::identity());
  if (!y.device().is_cuda()) return wide_bucketize(x, sorted, right, y);
  const Tensor buckets = Tensor::empty(y.shape(), y.dtype());
  wide_bucketize(call.on_host(x), sorted, right, buckets);
  call.run(Copy{call.on_device(buckets), y});
}

Tensor bucketize_tensor(const Tensor& x, const Tensor& boundaries,
                        const BucketizeOptions& options) {
  Call call(options.execution);
  call.input("x", x, kValueTypes);
  call.input("boundaries", boundaries, kValueTypes);
  check_dtype("dtype", options.dtype, kBucketTypes);
  Tensor y = call.output(options.out, x.shape(), options.dtype);
  check_overlap(y, "x", x, InPlace::Allowed);
  check_overlap(y, "boundaries", boundaries, InPlace::Refused);
  const DType common = promoted(x, boundaries.dtype());
  const Tensor values = searchable(call, x, common);
  const Tensor limits = searchable(call, boundaries, common);
  if (item_size(common) == 8) {
    search_wide(call, values, limits, options.right, y);
    return y;
  }
  const BucketRule rule = BucketRule::torch(options.right);
  const Feature feature{values.device() == y.device() ? values : call.on_device(values),
                        checked_boundaries(call, "boundaries", limits, rule), y};
  call.run(Bucketize{rule, {&feature, 1}});
  return y;
}

std::vector<Tensor> run_bucketize(const Arguments& arguments) {
  return {bucketize_tensor(arguments.tensor("x"), arguments.tensor("boundaries"),
                           {.right = arguments.get<bool>("right"),
                            .dtype = arguments.get<DType>("out_dtype"),
                            .out = arguments.out(),
                            .execution = arguments.options().execution})};
}

}  // namespace

Tensor bucketize(const Tensor& x, const Tensor& boundaries, const BucketizeOptions& options) {
  return guarded("bucketize", [&] { return bucketize_tensor(x, boundaries, options); });
}

Operator detail::tensor_ops::bucketize_operator() {
  const ops::Schema schema{
      .name = "Bucketize",
      .short_name = "bucketize",
      .doc = "torch.bucketize.",
      .types = {{"T", list_of(kValueTypes)}, {"Boundary", list_of(kValueTypes)}},
      .inputs = {{.name = "x",
                  .type = "T",
                  .doc = "Of any shape.",
                  .literal = DType::Float32,
                  .promotes = true},
                 {.name = "boundaries",
                  .type = "Boundary",
                  .doc = "Ascending, without NaN.",
                  .form = ops::Form::Vector,
                  .literal = DType::Float32,
                  .promotes = true}},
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
  return {schema, infer_like_input, run_bucketize};
}

}  // namespace samebits
