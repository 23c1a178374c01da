#include <algorithm>

#include "core/overlap.hpp"
#include "samebits/bucketize.hpp"
#include "tensor_ops/boundaries.hpp"
#include "tensor_ops/feature_overlaps.hpp"
#include "tensor_ops/operators.hpp"
#include "tensor_ops/tasks.hpp"

namespace samebits {
namespace {

using namespace detail;
using namespace detail::tensor_ops;

std::string of_feature(std::string_view what, size_t feature) {
  return concat(what, " of feature ", feature);
}

std::vector<Tensor> bucketize_features(const std::vector<Tensor>& values,
                                       const std::vector<Tensor>& boundaries,
                                       const BoostedTreesBucketizeOptions& options) {
  const size_t count = values.size();
  if (boundaries.size() != count) {
    fail_value("boundaries must have a vector for each of the ", count, " features, got ",
               boundaries.size());
  }
  if (!options.out.empty() && options.out.size() != count) {
    fail_value("out must have a vector for each of the ", count, " features, got ",
               options.out.size());
  }
  const BucketRule rule = BucketRule::tensorflow();
  Call call(options.execution);
  std::vector<Feature> features;
  features.reserve(count);
  for (size_t f = 0; f < count; ++f) {
    const std::string name = of_feature("boundaries", f);
    call.input(of_feature("values", f), values[f], kFloat32);
    call.input(name, boundaries[f], kFloat32);
    if (values[f].rank() != 1) {
      fail_value(of_feature("values", f), " must have rank 1, got shape ", values[f].shape());
    }
    // n boundaries make n buckets, so the last one decides nothing.
    const Tensor deciding =
        f > 0 && same_elements(boundaries[f], boundaries[f - 1])
            ? features.back().boundaries
            : checked_boundaries(call, name, boundaries[f], rule).slice({{0, -1}});
    const Shape& shape = values[f].shape();
    if (!options.out.empty())
      call.check_output(options.out[f], shape, DType::Int32, of_feature("out", f));
    features.push_back({values[f], deciding,
                        options.out.empty() ? call.allocate(shape, DType::Int32) : options.out[f]});
  }
  if (!options.out.empty()) check_feature_overlaps(values, boundaries, options.out);
  call.run(Bucketize{rule, features});

  std::vector<Tensor> buckets;
  buckets.reserve(count);
  for (Feature& feature : features) buckets.push_back(std::move(feature.out));
  return buckets;
}

OutputShapes infer_boosted_trees_bucketize(const Arguments& arguments) {
  OutputShapes shapes;
  for (const ops::TensorInfo& values : arguments.list("float_values")) {
    shapes.emplace_back(values.shape.value_or(Shape{ops::kUnknown}));
  }
  return shapes;
}

std::vector<Tensor> run_boosted_trees_bucketize(const Arguments& arguments) {
  return bucketize_features(arguments.tensors("float_values"),
                            arguments.tensors("bucket_boundaries"),
                            {.out = arguments.outs(), .execution = arguments.options().execution});
}

ops::Port per_feature(const char* name, const char* doc) {
  return {.name = name,
          .type = "T",
          .doc = doc,
          .arity = ops::Arity::Dynamic,
          .form = ops::Form::Vector,
          .literal = DType::Float32,
          .rounds = ops::Rounds::Reals};
}

}  // namespace

std::vector<Tensor> boosted_trees_bucketize(const std::vector<Tensor>& values,
                                            const std::vector<Tensor>& boundaries,
                                            const BoostedTreesBucketizeOptions& options) {
  return guarded("boosted_trees_bucketize",
                 [&] { return bucketize_features(values, boundaries, options); });
}

Operator detail::tensor_ops::boosted_trees_bucketize_operator() {
  const ops::Schema schema{
      .name = "BoostedTreesBucketize",
      .short_name = "boosted-trees-bucketize",
      .doc = "TensorFlow's BoostedTreesBucketize: n boundaries make n buckets.",
      .types = {{"T", list_of(kFloat32)}, {"Bucket", {DType::Int32}}},
      .inputs = {per_feature("float_values", "The values of each feature."),
                 per_feature("bucket_boundaries",
                             "The boundaries of each: ascending, without NaN.")},
      .attributes = {{.name = "num_features",
                      .type = ops::AttributeType::Int,
                      .doc = "How many vectors each input has.",
                      .required = true,
                      .counts_dynamic = true}},
      .outputs = {{.name = "y",
                   .type = "Bucket",
                   .doc = "The buckets of each feature. NaN gets 0, and subnormals count as zero.",
                   .arity = ops::Arity::Dynamic,
                   .form = ops::Form::Vector}}};
  return {schema, infer_boosted_trees_bucketize, run_boosted_trees_bucketize};
}

}  // namespace samebits
