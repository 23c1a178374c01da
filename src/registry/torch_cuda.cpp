// The schemas of the operators on PyTorch's CUDA stream, and their calls by name.

#include "registry/torch_cuda.hpp"

#include "call/torch_cuda/by_name.hpp"
#include "ops/operators.hpp"
#include "ops/torch_cuda/functions.hpp"

namespace samebits::detail {

// <generated schemas>
namespace {

Operator normal_operator() {
  ops::Schema schema{
      .name = "StatelessNormal",
      .short_name = "normal",
      .doc = "torch.randn and torch.normal, as a GPU draws them.",
      .types = {{"Index", {DType::Int64}}, {"Mean", list_of(kFloats)}, {"Std", list_of(kFloats)}},
      .inputs = {{.name = "shape",
                  .type = "Index",
                  .doc = "The shape of the whole tensor.",
                  .form = ops::Form::Vector,
                  .literal = DType::Int64},
                 seed_input(),
                 offset_input(),
                 {.name = "mean",
                  .type = "Mean",
                  .doc = "A number, or a float tensor that broadcasts to the shape.",
                  .fallback = Tensor::scalar<double>(0.0),
                  .literal = DType::Float32,
                  .operand = true},
                 {.name = "std",
                  .type = "Std",
                  .doc = "A number, or a float tensor that broadcasts to the shape; at least 0.",
                  .fallback = Tensor::scalar<double>(1.0),
                  .literal = DType::Float32,
                  .operand = true}},
      .attributes = {{.name = "dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = DType::Float32,
                      .dtypes = list_of(Normal::kDTypes)}},
      .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
      .has_regions = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(true)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) {
    return infer_fill(arguments, {"mean", "std"});
  };
  const auto run = [](const Arguments& arguments) {
    const NormalOptions options{.mean = arguments.tensor("mean"),
                                .std = arguments.tensor("std"),
                                .dtype = arguments.get<DType>("dtype"),
                                .region = arguments.options().region,
                                .out = arguments.out(),
                                .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_normal(draws, *arguments.sizes("shape"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator uniform_operator() {
  ops::Schema schema{
      .name = "StatelessUniform",
      .short_name = "uniform",
      .doc = "torch.rand and Tensor.uniform_, as a GPU draws them: floats in [low, high).",
      .types = {{"Index", {DType::Int64}},
                {"Low", {DType::Float64, DType::Int64}},
                {"High", {DType::Float64, DType::Int64}}},
      .inputs = {{.name = "shape",
                  .type = "Index",
                  .doc = "The shape of the whole tensor.",
                  .form = ops::Form::Vector,
                  .literal = DType::Int64},
                 seed_input(),
                 offset_input(),
                 {.name = "low",
                  .type = "Low",
                  .doc = "The lowest value.",
                  .form = ops::Form::OneElement,
                  .fallback = Tensor::scalar<double>(0.0),
                  .literal = DType::Float64},
                 {.name = "high",
                  .type = "High",
                  .doc = "The value that all are below.",
                  .form = ops::Form::OneElement,
                  .fallback = Tensor::scalar<double>(1.0),
                  .literal = DType::Float64}},
      .attributes = {{.name = "dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = DType::Float32,
                      .dtypes = list_of(Uniform::kDTypes)}},
      .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
      .has_regions = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_fill(arguments, {}); };
  const auto run = [](const Arguments& arguments) {
    const UniformOptions options{.low = arguments.number("low"),
                                 .high = arguments.number("high"),
                                 .dtype = arguments.get<DType>("dtype"),
                                 .region = arguments.options().region,
                                 .out = arguments.out(),
                                 .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_uniform(draws, *arguments.sizes("shape"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator randint_operator() {
  ops::Schema schema{
      .name = "StatelessRandint",
      .short_name = "randint",
      .doc = "torch.randint, as a GPU draws it: integers in [low, high), in any dtype.",
      .types = {{"Index", {DType::Int64}}, {"Low", {DType::Int64}}, {"High", {DType::Int64}}},
      .inputs = {{.name = "shape",
                  .type = "Index",
                  .doc = "The shape of the whole tensor.",
                  .form = ops::Form::Vector,
                  .literal = DType::Int64},
                 seed_input(),
                 offset_input(),
                 {.name = "low",
                  .type = "Low",
                  .doc = "The lowest value.",
                  .form = ops::Form::OneElement,
                  .fallback = Tensor::scalar<int64_t>(0),
                  .literal = DType::Int64},
                 {.name = "high",
                  .type = "High",
                  .doc = "One above the highest value.",
                  .form = ops::Form::OneElement,
                  .literal = DType::Int64}},
      .attributes = {{.name = "dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = DType::Int64,
                      .dtypes = list_of(Randint::kDTypes)}},
      .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
      .has_regions = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_fill(arguments, {}); };
  const auto run = [](const Arguments& arguments) {
    const RandintOptions options{.dtype = arguments.get<DType>("dtype"),
                                 .region = arguments.options().region,
                                 .out = arguments.out(),
                                 .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_randint(draws, *arguments.sizes("shape"), arguments.integer("low"),
                          arguments.integer("high"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator bernoulli_operator() {
  ops::Schema schema{
      .name = "StatelessBernoulli",
      .short_name = "bernoulli",
      .doc = "Tensor.bernoulli_, as a GPU draws it: 1 with probability p, and otherwise 0.",
      .types = {{"Index", {DType::Int64}}, {"P", list_of(kFloats)}},
      .inputs =
          {{.name = "shape",
            .type = "Index",
            .doc = "The shape of the whole tensor.",
            .form = ops::Form::Vector,
            .literal = DType::Int64},
           seed_input(),
           offset_input(),
           {.name = "p",
            .type = "P",
            .doc =
                "The probability of 1: a number, or a float tensor that broadcasts to the shape.",
            .literal = DType::Float32,
            .operand = true}},
      .attributes = {{.name = "dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = DType::Bool,
                      .dtypes = list_of(Bernoulli::kDTypes)}},
      .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
      .has_regions = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_fill(arguments, {"p"}); };
  const auto run = [](const Arguments& arguments) {
    const BernoulliOptions options{.dtype = arguments.get<DType>("dtype"),
                                   .region = arguments.options().region,
                                   .out = arguments.out(),
                                   .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_bernoulli(draws, *arguments.sizes("shape"), arguments.tensor("p"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator randperm_operator() {
  ops::Schema schema{.name = "StatelessRandperm",
                     .short_name = "randperm",
                     .doc = "torch.randperm, as a GPU draws it.",
                     .types = {{"Index", {DType::Int64}}},
                     .inputs = {{.name = "n",
                                 .type = "Index",
                                 .doc = "How many integers, from 0 up, to permute.",
                                 .form = ops::Form::OneElement,
                                 .literal = DType::Int64},
                                seed_input(),
                                offset_input()},
                     .attributes = {{.name = "dtype",
                                     .type = ops::AttributeType::DType,
                                     .doc = "The dtype of the result.",
                                     .default_value = DType::Int64,
                                     .dtypes = list_of(kPermutationTypes)}},
                     .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
                     .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_randperm(arguments); };
  const auto run = [](const Arguments& arguments) {
    const RandpermOptions options{.dtype = arguments.get<DType>("dtype"),
                                  .execution = arguments.options().execution,
                                  .out = arguments.out()};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_randperm(draws, arguments.integer("n"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator inplace_dropout_operator() {
  ops::Schema schema{
      .name = "InplaceDropout",
      .short_name = "inplace-dropout",
      .doc = "torch.nn.functional.dropout(inplace=True), as a GPU draws it, with a packed mask.",
      .types = {{"Index", {DType::Int64}},
                {"T", list_of(kFloats)},
                {"P", {DType::Float64, DType::Int64}},
                {"Mask", {DType::UInt8}}},
      .inputs = {{.name = "x",
                  .type = "T",
                  .doc = "A float tensor with any strides, which do not change the result.",
                  .literal = DType::Float32,
                  .shape_suffices = true},
                 seed_input(),
                 offset_input(),
                 {.name = "p",
                  .type = "P",
                  .doc = "The probability of dropping, in [0, 1].",
                  .form = ops::Form::OneElement,
                  .literal = DType::Float64}},
      .attributes =
          {{.name = "global_shape",
            .type = ops::AttributeType::Ints,
            .doc = "With a region, says that x is that part of a tensor of this shape."},
           {.name = "dim_order",
            .type = ops::AttributeType::Ints,
            .doc = "The order of the axes in the GPU's memory, as Tensor.dim_order() gives it."}},
      .outputs = {{.name = "y", .type = "T", .doc = "The result, of x's shape."},
                  {.name = "mask",
                   .type = "Mask",
                   .doc = "One bit a draw, least significant first, padded to 16 bytes. 1 is kept.",
                   .takes_out = false}},
      .has_parts = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_dropout_by_element(arguments); };
  const auto run = [](const Arguments& arguments) {
    const InplaceDropoutOptions options{.global_shape = arguments.optional_sizes("global_shape"),
                                        .region = arguments.options().region,
                                        .dim_order = arguments.optional_sizes("dim_order"),
                                        .out = arguments.out(),
                                        .execution = arguments.options().execution};
    const auto [y, mask] = with_draws(arguments, [&](Draws& draws) {
      return draw_inplace_dropout(draws, arguments.tensor("x"), arguments.number("p"), options);
    });
    return std::vector{y, mask};
  };
  return {schema, infer, run};
}

Operator feature_dropout_operator() {
  ops::Schema schema{
      .name = "FeatureDropout",
      .short_name = "feature-dropout",
      .doc = "dropout1d, dropout2d and dropout3d, as a GPU draws them, with a packed mask.",
      .types = {{"Index", {DType::Int64}},
                {"T", list_of(kFloats)},
                {"P", {DType::Float64, DType::Int64}},
                {"Mask", {DType::UInt8}}},
      .inputs = {{.name = "x",
                  .type = "T",
                  .doc = "A float tensor with any strides, which do not change the result.",
                  .literal = DType::Float32,
                  .shape_suffices = true},
                 seed_input(),
                 offset_input(),
                 {.name = "p",
                  .type = "P",
                  .doc = "The probability of dropping, in [0, 1].",
                  .form = ops::Form::OneElement,
                  .literal = DType::Float64}},
      .attributes = {{.name = "global_shape",
                      .type = ops::AttributeType::Ints,
                      .doc = "With a region, says that x is that part of a tensor of this shape."}},
      .outputs = {{.name = "y", .type = "T", .doc = "The result, of x's shape."},
                  {.name = "mask",
                   .type = "Mask",
                   .doc = "One bit a draw, least significant first, padded to 16 bytes. 1 is kept.",
                   .takes_out = false}},
      .has_parts = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_dropout_by_channel(arguments); };
  const auto run = [](const Arguments& arguments) {
    const FeatureDropoutOptions options{.global_shape = arguments.optional_sizes("global_shape"),
                                        .region = arguments.options().region,
                                        .out = arguments.out(),
                                        .execution = arguments.options().execution};
    const auto [y, mask] = with_draws(arguments, [&](Draws& draws) {
      return draw_feature_dropout(draws, arguments.tensor("x"), arguments.number("p"), options);
    });
    return std::vector{y, mask};
  };
  return {schema, infer, run};
}

Operator alpha_dropout_operator() {
  ops::Schema schema{
      .name = "AlphaDropout",
      .short_name = "alpha-dropout",
      .doc = "torch.nn.functional.alpha_dropout, as a GPU draws it, with a packed mask.",
      .types = {{"Index", {DType::Int64}},
                {"T", list_of(kFloats)},
                {"P", {DType::Float64, DType::Int64}},
                {"Mask", {DType::UInt8}}},
      .inputs = {{.name = "x",
                  .type = "T",
                  .doc = "A float tensor with any strides, which do not change the result.",
                  .literal = DType::Float32,
                  .shape_suffices = true},
                 seed_input(),
                 offset_input(),
                 {.name = "p",
                  .type = "P",
                  .doc = "The probability of dropping, in [0, 1].",
                  .form = ops::Form::OneElement,
                  .literal = DType::Float64}},
      .attributes =
          {{.name = "global_shape",
            .type = ops::AttributeType::Ints,
            .doc = "With a region, says that x is that part of a tensor of this shape."},
           {.name = "dim_order",
            .type = ops::AttributeType::Ints,
            .doc = "The order of the axes in the GPU's memory, as Tensor.dim_order() gives it."}},
      .outputs = {{.name = "y", .type = "T", .doc = "The result, of x's shape."},
                  {.name = "mask",
                   .type = "Mask",
                   .doc = "One bit a draw, least significant first, padded to 16 bytes. 1 is kept.",
                   .takes_out = false}},
      .has_parts = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_dropout_by_element(arguments); };
  const auto run = [](const Arguments& arguments) {
    const AlphaDropoutOptions options{.global_shape = arguments.optional_sizes("global_shape"),
                                      .region = arguments.options().region,
                                      .dim_order = arguments.optional_sizes("dim_order"),
                                      .out = arguments.out(),
                                      .execution = arguments.options().execution};
    const auto [y, mask] = with_draws(arguments, [&](Draws& draws) {
      return draw_alpha_dropout(draws, arguments.tensor("x"), arguments.number("p"), options);
    });
    return std::vector{y, mask};
  };
  return {schema, infer, run};
}

Operator feature_alpha_dropout_operator() {
  ops::Schema schema{
      .name = "FeatureAlphaDropout",
      .short_name = "feature-alpha-dropout",
      .doc = "torch.nn.functional.feature_alpha_dropout, as a GPU draws it, with a packed mask.",
      .types = {{"Index", {DType::Int64}},
                {"T", list_of(kFloats)},
                {"P", {DType::Float64, DType::Int64}},
                {"Mask", {DType::UInt8}}},
      .inputs = {{.name = "x",
                  .type = "T",
                  .doc = "A float tensor with any strides, which do not change the result.",
                  .literal = DType::Float32,
                  .shape_suffices = true},
                 seed_input(),
                 offset_input(),
                 {.name = "p",
                  .type = "P",
                  .doc = "The probability of dropping, in [0, 1].",
                  .form = ops::Form::OneElement,
                  .literal = DType::Float64}},
      .attributes = {{.name = "global_shape",
                      .type = ops::AttributeType::Ints,
                      .doc = "With a region, says that x is that part of a tensor of this shape."}},
      .outputs = {{.name = "y", .type = "T", .doc = "The result, of x's shape."},
                  {.name = "mask",
                   .type = "Mask",
                   .doc = "One bit a draw, least significant first, padded to 16 bytes. 1 is kept.",
                   .takes_out = false}},
      .has_parts = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_dropout_by_channel(arguments); };
  const auto run = [](const Arguments& arguments) {
    const FeatureAlphaDropoutOptions options{
        .global_shape = arguments.optional_sizes("global_shape"),
        .region = arguments.options().region,
        .out = arguments.out(),
        .execution = arguments.options().execution};
    const auto [y, mask] = with_draws(arguments, [&](Draws& draws) {
      return draw_feature_alpha_dropout(draws, arguments.tensor("x"), arguments.number("p"),
                                        options);
    });
    return std::vector{y, mask};
  };
  return {schema, infer, run};
}

Operator exponential_operator() {
  ops::Schema schema{.name = "StatelessExponential",
                     .short_name = "exponential",
                     .doc = "Tensor.exponential_, as a GPU draws it.",
                     .types = {{"Index", {DType::Int64}}, {"Rate", {DType::Float64, DType::Int64}}},
                     .inputs = {{.name = "shape",
                                 .type = "Index",
                                 .doc = "The shape of the whole tensor.",
                                 .form = ops::Form::Vector,
                                 .literal = DType::Int64},
                                seed_input(),
                                offset_input(),
                                {.name = "rate",
                                 .type = "Rate",
                                 .doc = "One over the mean; above 0.",
                                 .form = ops::Form::OneElement,
                                 .fallback = Tensor::scalar<double>(1.0),
                                 .literal = DType::Float64}},
                     .attributes = {{.name = "dtype",
                                     .type = ops::AttributeType::DType,
                                     .doc = "The dtype of the result.",
                                     .default_value = DType::Float32,
                                     .dtypes = list_of(Exponential::kDTypes)}},
                     .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
                     .has_regions = true,
                     .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_fill(arguments, {}); };
  const auto run = [](const Arguments& arguments) {
    const ExponentialOptions options{.rate = arguments.number("rate"),
                                     .dtype = arguments.get<DType>("dtype"),
                                     .region = arguments.options().region,
                                     .out = arguments.out(),
                                     .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_exponential(draws, *arguments.sizes("shape"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator log_normal_operator() {
  ops::Schema schema{.name = "StatelessLogNormal",
                     .short_name = "log-normal",
                     .doc = "Tensor.log_normal_, as a GPU draws it: e to the power of a normal.",
                     .types = {{"Index", {DType::Int64}},
                               {"Mean", {DType::Float64, DType::Int64}},
                               {"Std", {DType::Float64, DType::Int64}}},
                     .inputs = {{.name = "shape",
                                 .type = "Index",
                                 .doc = "The shape of the whole tensor.",
                                 .form = ops::Form::Vector,
                                 .literal = DType::Int64},
                                seed_input(),
                                offset_input(),
                                {.name = "mean",
                                 .type = "Mean",
                                 .doc = "The mean of the normal.",
                                 .form = ops::Form::OneElement,
                                 .fallback = Tensor::scalar<double>(1.0),
                                 .literal = DType::Float64},
                                {.name = "std",
                                 .type = "Std",
                                 .doc = "Its standard deviation; above 0.",
                                 .form = ops::Form::OneElement,
                                 .fallback = Tensor::scalar<double>(2.0),
                                 .literal = DType::Float64}},
                     .attributes = {{.name = "dtype",
                                     .type = ops::AttributeType::DType,
                                     .doc = "The dtype of the result.",
                                     .default_value = DType::Float32,
                                     .dtypes = list_of(LogNormal::kDTypes)}},
                     .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
                     .has_regions = true,
                     .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_fill(arguments, {}); };
  const auto run = [](const Arguments& arguments) {
    const LogNormalOptions options{.mean = arguments.number("mean"),
                                   .std = arguments.number("std"),
                                   .dtype = arguments.get<DType>("dtype"),
                                   .region = arguments.options().region,
                                   .out = arguments.out(),
                                   .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_log_normal(draws, *arguments.sizes("shape"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator cauchy_operator() {
  ops::Schema schema{.name = "StatelessCauchy",
                     .short_name = "cauchy",
                     .doc = "Tensor.cauchy_, as a GPU draws it.",
                     .types = {{"Index", {DType::Int64}},
                               {"Median", {DType::Float64, DType::Int64}},
                               {"Sigma", {DType::Float64, DType::Int64}}},
                     .inputs = {{.name = "shape",
                                 .type = "Index",
                                 .doc = "The shape of the whole tensor.",
                                 .form = ops::Form::Vector,
                                 .literal = DType::Int64},
                                seed_input(),
                                offset_input(),
                                {.name = "median",
                                 .type = "Median",
                                 .doc = "The centre.",
                                 .form = ops::Form::OneElement,
                                 .fallback = Tensor::scalar<double>(0.0),
                                 .literal = DType::Float64},
                                {.name = "sigma",
                                 .type = "Sigma",
                                 .doc = "Half the distance between the quartiles; above 0.",
                                 .form = ops::Form::OneElement,
                                 .fallback = Tensor::scalar<double>(1.0),
                                 .literal = DType::Float64}},
                     .attributes = {{.name = "dtype",
                                     .type = ops::AttributeType::DType,
                                     .doc = "The dtype of the result.",
                                     .default_value = DType::Float32,
                                     .dtypes = list_of(Cauchy::kDTypes)}},
                     .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
                     .has_regions = true,
                     .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_fill(arguments, {}); };
  const auto run = [](const Arguments& arguments) {
    const CauchyOptions options{.median = arguments.number("median"),
                                .sigma = arguments.number("sigma"),
                                .dtype = arguments.get<DType>("dtype"),
                                .region = arguments.options().region,
                                .out = arguments.out(),
                                .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_cauchy(draws, *arguments.sizes("shape"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator geometric_operator() {
  ops::Schema schema{
      .name = "StatelessGeometric",
      .short_name = "geometric",
      .doc = "Tensor.geometric_, as a GPU draws it: the number of trials up to the first success.",
      .types = {{"Index", {DType::Int64}}, {"P", {DType::Float64, DType::Int64}}},
      .inputs = {{.name = "shape",
                  .type = "Index",
                  .doc = "The shape of the whole tensor.",
                  .form = ops::Form::Vector,
                  .literal = DType::Int64},
                 seed_input(),
                 offset_input(),
                 {.name = "p",
                  .type = "P",
                  .doc = "The probability of success, in (0, 1).",
                  .form = ops::Form::OneElement,
                  .literal = DType::Float64}},
      .attributes = {{.name = "dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = DType::Float32,
                      .dtypes = list_of(Geometric::kDTypes)}},
      .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
      .has_regions = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_fill(arguments, {}); };
  const auto run = [](const Arguments& arguments) {
    const GeometricOptions options{.dtype = arguments.get<DType>("dtype"),
                                   .region = arguments.options().region,
                                   .out = arguments.out(),
                                   .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_geometric(draws, *arguments.sizes("shape"), arguments.number("p"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator rrelu_slope_operator() {
  ops::Schema schema{
      .name = "StatelessRreluSlope",
      .short_name = "rrelu-slope",
      .doc = "The slopes that torch.nn.functional.rrelu draws in training, as a GPU draws them.",
      .types = {{"Index", {DType::Int64}},
                {"Lower", {DType::Float64, DType::Int64}},
                {"Upper", {DType::Float64, DType::Int64}}},
      .inputs = {{.name = "shape",
                  .type = "Index",
                  .doc = "The shape of the whole tensor.",
                  .form = ops::Form::Vector,
                  .literal = DType::Int64},
                 seed_input(),
                 offset_input(),
                 {.name = "lower",
                  .type = "Lower",
                  .doc = "The lowest slope.",
                  .form = ops::Form::OneElement,
                  .fallback = Tensor::scalar<double>(0.125),
                  .literal = DType::Float64},
                 {.name = "upper",
                  .type = "Upper",
                  .doc = "The highest slope.",
                  .form = ops::Form::OneElement,
                  .fallback = Tensor::scalar<double>(0.3333333333333333),
                  .literal = DType::Float64}},
      .attributes = {{.name = "dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = DType::Float32,
                      .dtypes = list_of(RreluSlope::kDTypes)}},
      .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
      .has_regions = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_fill(arguments, {}); };
  const auto run = [](const Arguments& arguments) {
    const RreluSlopeOptions options{.lower = arguments.number("lower"),
                                    .upper = arguments.number("upper"),
                                    .dtype = arguments.get<DType>("dtype"),
                                    .region = arguments.options().region,
                                    .out = arguments.out(),
                                    .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_rrelu_slope(draws, *arguments.sizes("shape"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator poisson_operator() {
  ops::Schema schema{
      .name = "StatelessPoisson",
      .short_name = "poisson",
      .doc = "torch.poisson, as any GPU draws it, for rates below 64.",
      .types = {{"Index", {DType::Int64}}, {"T", list_of(kFloats)}},
      .inputs = {{.name = "rate",
                  .type = "T",
                  .doc = "A float tensor of rates in [0, 64). The result has its shape and dtype.",
                  .literal = DType::Float32},
                 seed_input(),
                 offset_input()},
      .attributes = {},
      .outputs = {{.name = "y", .type = "T", .doc = "The random tensor."}},
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_poisson(arguments); };
  const auto run = [](const Arguments& arguments) {
    const PoissonOptions options{.out = arguments.out(),
                                 .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_poisson(draws, arguments.tensor("rate"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator standard_gamma_operator() {
  ops::Schema schema{
      .name = "StatelessStandardGamma",
      .short_name = "standard-gamma",
      .doc = "torch._standard_gamma, as any GPU draws it, for concentrations from 1.",
      .types = {{"Index", {DType::Int64}}, {"T", list_of(kFloats)}},
      .inputs = {{.name = "concentration",
                  .type = "T",
                  .doc = "A tensor of at least 1, in float32 or 16 bits. The result has its shape "
                         "and dtype.",
                  .literal = DType::Float32},
                 seed_input(),
                 offset_input()},
      .attributes = {},
      .outputs = {{.name = "y", .type = "T", .doc = "The random tensor."}},
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_standard_gamma(arguments); };
  const auto run = [](const Arguments& arguments) {
    const StandardGammaOptions options{.out = arguments.out(),
                                       .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_standard_gamma(draws, arguments.tensor("concentration"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator multinomial_operator() {
  ops::Schema schema{
      .name = "StatelessMultinomial",
      .short_name = "multinomial",
      .doc = "torch.multinomial, as a GPU draws it: int64 indices, for each row of weights.",
      .types = {{"Index", {DType::Int64}}, {"T", list_of(kFloats)}},
      .inputs = {{.name = "weights",
                  .type = "T",
                  .doc =
                      "A float vector or matrix, finite and at least 0. A row need not sum to 1.",
                  .literal = DType::Float32},
                 seed_input(),
                 offset_input(),
                 {.name = "num_samples",
                  .type = "Index",
                  .doc = "How many indices to draw from each row.",
                  .form = ops::Form::OneElement,
                  .fallback = Tensor::scalar<int64_t>(1),
                  .literal = DType::Int64}},
      .attributes =
          {{.name = "replacement",
            .type = ops::AttributeType::Bool,
            .doc = "Whether an index may be drawn again.",
            .default_value = false},
           {.name = "dim_order",
            .type = ops::AttributeType::Ints,
            .doc = "The order of the axes in the GPU's memory, as Tensor.dim_order() gives it."}},
      .outputs = {{.name = "y", .type = "Index", .doc = "The random tensor."}},
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) { return infer_multinomial(arguments); };
  const auto run = [](const Arguments& arguments) {
    const MultinomialOptions options{.num_samples = arguments.integer("num_samples"),
                                     .replacement = arguments.get<bool>("replacement"),
                                     .dim_order = arguments.optional_sizes("dim_order"),
                                     .out = arguments.out(),
                                     .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_multinomial(draws, arguments.tensor("weights"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

Operator attention_dropout_mask_operator() {
  ops::Schema schema{
      .name = "AttentionDropoutMask",
      .short_name = "attention-dropout-mask",
      .doc =
          "The packed dropout mask of a fused scaled_dot_product_attention, as any GPU draws it.",
      .types = {{"Index", {DType::Int64}},
                {"P", {DType::Float64, DType::Int64}},
                {"Mask", {DType::UInt8}}},
      .inputs = {{.name = "shape",
                  .type = "Index",
                  .doc = "The batch, the query heads, the queries and the keys.",
                  .form = ops::Form::Vector,
                  .literal = DType::Int64},
                 seed_input(),
                 offset_input(),
                 {.name = "p",
                  .type = "P",
                  .doc = "The probability of dropping, in [0, 1].",
                  .form = ops::Form::OneElement,
                  .literal = DType::Float64}},
      .attributes = {{.name = "backend",
                      .type = ops::AttributeType::String,
                      .doc = "PyTorch's back end: \"flash\" or \"efficient\".",
                      .required = true}},
      .outputs = {{.name = "mask",
                   .type = "Mask",
                   .doc = "One bit a draw, least significant first, padded to 16 bytes. 1 is kept.",
                   .takes_out = false}},
      .has_parts = true,
      .has_stream = true};
  for (const auto& spec : stream_attributes(false)) schema.attributes.push_back(spec);
  const auto infer = [](const Arguments& arguments) {
    return infer_attention_dropout_mask(arguments);
  };
  const auto run = [](const Arguments& arguments) {
    const AttentionDropoutMaskOptions options{.region = arguments.options().region,
                                              .execution = arguments.options().execution};
    const auto y = with_draws(arguments, [&](Draws& draws) {
      return draw_attention_dropout_mask(draws, *arguments.sizes("shape"), arguments.number("p"),
                                         arguments.get<std::string>("backend"), options);
    });
    return std::vector{y};
  };
  return {schema, infer, run};
}

}  // namespace

std::vector<Operator> torch_cuda_operators() {
  return {normal_operator(),
          uniform_operator(),
          randint_operator(),
          bernoulli_operator(),
          randperm_operator(),
          dropout_operator(),
          inplace_dropout_operator(),
          feature_dropout_operator(),
          alpha_dropout_operator(),
          feature_alpha_dropout_operator(),
          exponential_operator(),
          log_normal_operator(),
          cauchy_operator(),
          geometric_operator(),
          rrelu_slope_operator(),
          poisson_operator(),
          standard_gamma_operator(),
          multinomial_operator(),
          attention_dropout_mask_operator()};
}
// </generated>

}  // namespace samebits::detail
