// The functions on PyTorch's CUDA stream. The package passes their arguments by position.

#include "calls.hpp"

namespace samebits::python {

// <generated bindings>
namespace {

nb::object py_normal(handle stream_or_generator, handle shape, handle mean, handle std,
                     handle dtype, handle region, handle out) {
  static const ops::Port& mean_port = port("StatelessNormal", "mean");
  static const ops::Port& std_port = port("StatelessNormal", "std");
  Arrays arrays("normal");
  NormalOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  arrays.look_ahead(mean, arrays.argument("std", std));
  options.mean = arrays.operand(arrays.argument("mean", mean), mean_port, options.dtype);
  options.std = arrays.operand(arrays.argument("std", std), std_port, options.dtype);
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  // Even an operand of rank 0 says where the caller wants the result.
  if (!options.out.defined()) options.execution.device = arrays.device();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts(
        {.shape = shape_value, .mean = options.mean, .std = options.std, .out = options.out});
  const auto y = source.draw_on_either(
      [&](const Stream& stream) { return normal(shape_value, stream, options); },
      [&](auto& generator) { return generator.normal(shape_value, options); });
  return arrays.result(y, out);
}

nb::object py_uniform(handle stream_or_generator, handle shape, handle low, handle high,
                      handle dtype, handle region, handle out) {
  Arrays arrays("uniform");
  UniformOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  options.low = arrays.argument("low", low).number();
  options.high = arrays.argument("high", high).number();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.shape = shape_value, .out = options.out});
  const auto y = source.draw_on_either(
      [&](const Stream& stream) { return uniform(shape_value, stream, options); },
      [&](auto& generator) { return generator.uniform(shape_value, options); });
  return arrays.result(y, out);
}

nb::object py_randint(handle stream_or_generator, handle shape, handle low, handle high,
                      handle dtype, handle region, handle out) {
  Arrays arrays("randint");
  RandintOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  const auto low_value = arrays.argument("low", low).optional_integer();
  const auto high_value = arrays.argument("high", high).optional_integer();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.shape = shape_value, .out = options.out});
  const auto y = source.draw_on_either(
      [&](const Stream& stream) {
        return randint(shape_value, low_value, high_value, stream, options);
      },
      [&](auto& generator) {
        return generator.randint(shape_value, low_value, high_value, options);
      });
  return arrays.result(y, out);
}

nb::object py_bernoulli(handle stream_or_generator, handle shape, handle p, handle dtype,
                        handle region, handle out) {
  static const ops::Port& p_port = port("StatelessBernoulli", "p");
  Arrays arrays("bernoulli");
  BernoulliOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  const auto p_value = arrays.operand(arrays.argument("p", p), p_port, options.dtype);
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  // Even an operand of rank 0 says where the caller wants the result.
  if (!options.out.defined()) options.execution.device = arrays.device();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts({.shape = shape_value, .p = p_value, .out = options.out});
  const auto y = source.draw_on_either(
      [&](const Stream& stream) { return bernoulli(shape_value, p_value, stream, options); },
      [&](auto& generator) { return generator.bernoulli(shape_value, p_value, options); });
  return arrays.result(y, out);
}

nb::object py_randperm(handle stream_or_generator, handle n, handle dtype, handle out) {
  Arrays arrays("randperm");
  RandpermOptions options;
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  const auto n_value = arrays.argument("n", n).integer();
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.out = options.out});
  const auto y = source.draw_on_either(
      [&](const Stream& stream) { return randperm(n_value, stream, options); },
      [&](auto& generator) { return generator.randperm(n_value, options); });
  return arrays.result(y, out);
}

nb::object py_dropout(handle stream_or_generator, handle x, handle p, handle noise_shape,
                      handle global_shape, handle region, handle dim_order, handle storage_offset,
                      handle out) {
  static const ops::Port& x_port = port("DropOutV3", "x");
  Arrays arrays("dropout");
  DropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  auto x_value = arrays.input(arrays.argument("x", x), x_port);
  const auto p_value = arrays.argument("p", p).number();
  options.noise_shape = arrays.argument("noise_shape", noise_shape).noise_shape(true);
  options.global_shape = arrays.argument("global_shape", global_shape).optional_shape();
  options.region =
      arrays.region(arrays.argument("region", region),
                    options.global_shape.value_or(x_value.shape()), {&x_value, &options.out});
  options.dim_order = arrays.argument("dim_order", dim_order).optional_shape();
  options.storage_offset =
      arrays.argument("storage_offset", storage_offset).optional_integer().value_or(0);
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts(
        {.x = x_value,
         .p = p_value,
         .noise_shape = options.noise_shape,
         .global_shape = options.global_shape,
         .dim_order = options.dim_order,
         .storage_offset = arrays.argument("storage_offset", storage_offset).optional_integer(),
         .out = options.out});
  const auto [y, mask] = source.draw_on_either(
      [&](const Stream& stream) { return dropout(x_value, p_value, stream, options); },
      [&](auto& generator) { return generator.dropout(x_value, p_value, options); });
  const nb::object first = arrays.result(y, out);
  return nb::make_tuple(first, arrays.result(mask));
}

nb::object py_inplace_dropout(handle stream_or_generator, handle x, handle p, handle global_shape,
                              handle region, handle dim_order, handle out) {
  static const ops::Port& x_port = port("InplaceDropout", "x");
  Arrays arrays("inplace_dropout");
  InplaceDropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  auto x_value = arrays.input(arrays.argument("x", x), x_port);
  const auto p_value = arrays.argument("p", p).number();
  options.global_shape = arrays.argument("global_shape", global_shape).optional_shape();
  options.region =
      arrays.region(arrays.argument("region", region),
                    options.global_shape.value_or(x_value.shape()), {&x_value, &options.out});
  options.dim_order = arrays.argument("dim_order", dim_order).optional_shape();
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts({.x = x_value,
                          .p = p_value,
                          .global_shape = options.global_shape,
                          .dim_order = options.dim_order,
                          .out = options.out});
  const auto [y, mask] = source.draw(
      [&](const Stream& stream) { return inplace_dropout(x_value, p_value, stream, options); },
      [&](auto& generator) { return generator.inplace_dropout(x_value, p_value, options); });
  const nb::object first = arrays.result(y, out);
  return nb::make_tuple(first, arrays.result(mask));
}

nb::object py_feature_dropout(handle stream_or_generator, handle x, handle p, handle global_shape,
                              handle region, handle out) {
  static const ops::Port& x_port = port("FeatureDropout", "x");
  Arrays arrays("feature_dropout");
  FeatureDropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  auto x_value = arrays.input(arrays.argument("x", x), x_port);
  const auto p_value = arrays.argument("p", p).number();
  options.global_shape = arrays.argument("global_shape", global_shape).optional_shape();
  options.region =
      arrays.region(arrays.argument("region", region),
                    options.global_shape.value_or(x_value.shape()), {&x_value, &options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts(
        {.x = x_value, .p = p_value, .global_shape = options.global_shape, .out = options.out});
  const auto [y, mask] = source.draw(
      [&](const Stream& stream) { return feature_dropout(x_value, p_value, stream, options); },
      [&](auto& generator) { return generator.feature_dropout(x_value, p_value, options); });
  const nb::object first = arrays.result(y, out);
  return nb::make_tuple(first, arrays.result(mask));
}

nb::object py_alpha_dropout(handle stream_or_generator, handle x, handle p, handle global_shape,
                            handle region, handle dim_order, handle out) {
  static const ops::Port& x_port = port("AlphaDropout", "x");
  Arrays arrays("alpha_dropout");
  AlphaDropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  auto x_value = arrays.input(arrays.argument("x", x), x_port);
  const auto p_value = arrays.argument("p", p).number();
  options.global_shape = arrays.argument("global_shape", global_shape).optional_shape();
  options.region =
      arrays.region(arrays.argument("region", region),
                    options.global_shape.value_or(x_value.shape()), {&x_value, &options.out});
  options.dim_order = arrays.argument("dim_order", dim_order).optional_shape();
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts({.x = x_value,
                          .p = p_value,
                          .global_shape = options.global_shape,
                          .dim_order = options.dim_order,
                          .out = options.out});
  const auto [y, mask] = source.draw(
      [&](const Stream& stream) { return alpha_dropout(x_value, p_value, stream, options); },
      [&](auto& generator) { return generator.alpha_dropout(x_value, p_value, options); });
  const nb::object first = arrays.result(y, out);
  return nb::make_tuple(first, arrays.result(mask));
}

nb::object py_feature_alpha_dropout(handle stream_or_generator, handle x, handle p,
                                    handle global_shape, handle region, handle out) {
  static const ops::Port& x_port = port("FeatureAlphaDropout", "x");
  Arrays arrays("feature_alpha_dropout");
  FeatureAlphaDropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  auto x_value = arrays.input(arrays.argument("x", x), x_port);
  const auto p_value = arrays.argument("p", p).number();
  options.global_shape = arrays.argument("global_shape", global_shape).optional_shape();
  options.region =
      arrays.region(arrays.argument("region", region),
                    options.global_shape.value_or(x_value.shape()), {&x_value, &options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts(
        {.x = x_value, .p = p_value, .global_shape = options.global_shape, .out = options.out});
  const auto [y, mask] = source.draw(
      [&](const Stream& stream) {
        return feature_alpha_dropout(x_value, p_value, stream, options);
      },
      [&](auto& generator) { return generator.feature_alpha_dropout(x_value, p_value, options); });
  const nb::object first = arrays.result(y, out);
  return nb::make_tuple(first, arrays.result(mask));
}

nb::object py_exponential(handle stream_or_generator, handle shape, handle rate, handle dtype,
                          handle region, handle out) {
  Arrays arrays("exponential");
  ExponentialOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  options.rate = arrays.argument("rate", rate).number();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.shape = shape_value, .out = options.out});
  const auto y = source.draw_on_either(
      [&](const Stream& stream) { return exponential(shape_value, stream, options); },
      [&](auto& generator) { return generator.exponential(shape_value, options); });
  return arrays.result(y, out);
}

nb::object py_log_normal(handle stream_or_generator, handle shape, handle mean, handle std,
                         handle dtype, handle region, handle out) {
  Arrays arrays("log_normal");
  LogNormalOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  options.mean = arrays.argument("mean", mean).number();
  options.std = arrays.argument("std", std).number();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts(
        {.shape = shape_value, .mean = options.mean, .std = options.std, .out = options.out});
  const auto y =
      source.draw([&](const Stream& stream) { return log_normal(shape_value, stream, options); },
                  [&](auto& generator) { return generator.log_normal(shape_value, options); });
  return arrays.result(y, out);
}

nb::object py_cauchy(handle stream_or_generator, handle shape, handle median, handle sigma,
                     handle dtype, handle region, handle out) {
  Arrays arrays("cauchy");
  CauchyOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  options.median = arrays.argument("median", median).number();
  options.sigma = arrays.argument("sigma", sigma).number();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.shape = shape_value, .out = options.out});
  const auto y =
      source.draw([&](const Stream& stream) { return cauchy(shape_value, stream, options); },
                  [&](auto& generator) { return generator.cauchy(shape_value, options); });
  return arrays.result(y, out);
}

nb::object py_geometric(handle stream_or_generator, handle shape, handle p, handle dtype,
                        handle region, handle out) {
  Arrays arrays("geometric");
  GeometricOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  const auto p_value = arrays.argument("p", p).number();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts({.shape = shape_value, .p = p_value, .out = options.out});
  const auto y = source.draw(
      [&](const Stream& stream) { return geometric(shape_value, p_value, stream, options); },
      [&](auto& generator) { return generator.geometric(shape_value, p_value, options); });
  return arrays.result(y, out);
}

nb::object py_rrelu_slope(handle stream_or_generator, handle shape, handle lower, handle upper,
                          handle dtype, handle region, handle out) {
  Arrays arrays("rrelu_slope");
  RreluSlopeOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  options.lower = arrays.argument("lower", lower).number();
  options.upper = arrays.argument("upper", upper).number();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.shape = shape_value, .out = options.out});
  const auto y =
      source.draw([&](const Stream& stream) { return rrelu_slope(shape_value, stream, options); },
                  [&](auto& generator) { return generator.rrelu_slope(shape_value, options); });
  return arrays.result(y, out);
}

nb::object py_poisson(handle stream_or_generator, handle rate, handle out) {
  static const ops::Port& rate_port = port("StatelessPoisson", "rate");
  Arrays arrays("poisson");
  PoissonOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  const auto rate_value = arrays.input(arrays.argument("rate", rate), rate_port);
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.out = options.out});
  const auto y =
      source.draw([&](const Stream& stream) { return poisson(rate_value, stream, options); },
                  [&](auto& generator) { return generator.poisson(rate_value, options); });
  return arrays.result(y, out);
}

nb::object py_standard_gamma(handle stream_or_generator, handle concentration, handle out) {
  static const ops::Port& concentration_port = port("StatelessStandardGamma", "concentration");
  Arrays arrays("standard_gamma");
  StandardGammaOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  const auto concentration_value =
      arrays.input(arrays.argument("concentration", concentration), concentration_port);
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.out = options.out});
  const auto y = source.draw(
      [&](const Stream& stream) { return standard_gamma(concentration_value, stream, options); },
      [&](auto& generator) { return generator.standard_gamma(concentration_value, options); });
  return arrays.result(y, out);
}

nb::object py_multinomial(handle stream_or_generator, handle weights, handle num_samples,
                          handle replacement, handle dim_order, handle out) {
  static const ops::Port& weights_port = port("StatelessMultinomial", "weights");
  Arrays arrays("multinomial");
  MultinomialOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  const auto weights_value = arrays.input(arrays.argument("weights", weights), weights_port);
  options.num_samples = arrays.argument("num_samples", num_samples).integer();
  options.replacement = arrays.argument("replacement", replacement).flag();
  options.dim_order = arrays.argument("dim_order", dim_order).optional_shape();
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch())
    source.check_layouts({.weights = weights_value,
                          .num_samples = static_cast<double>(options.num_samples),
                          .replacement = options.replacement,
                          .dim_order = options.dim_order,
                          .out = options.out});
  const auto y = source.draw_on_either(
      [&](const Stream& stream) { return multinomial(weights_value, stream, options); },
      [&](auto& generator) { return generator.multinomial(weights_value, options); });
  return arrays.result(y, out);
}

nb::object py_attention_dropout_mask(handle stream_or_generator, handle shape, handle p,
                                     handle backend, handle region) {
  Arrays arrays("attention_dropout_mask");
  AttentionDropoutMaskOptions options;
  const auto shape_value = arrays.argument("shape", shape).shape();
  const auto p_value = arrays.argument("p", p).number();
  const auto backend_value = arrays.argument("backend", backend).text();
  options.region = arrays.region(arrays.argument("region", region), shape_value);
  options.execution = arrays.execution();
  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({.shape = shape_value, .p = p_value});
  const auto y = source.draw(
      [&](const Stream& stream) {
        return attention_dropout_mask(shape_value, p_value, backend_value, stream, options);
      },
      [&](auto& generator) {
        return generator.attention_dropout_mask(shape_value, p_value, backend_value, options);
      });
  return arrays.result(y);
}

}  // namespace

void bind_torch_cuda(nb::module_& module) {
  define(module, "normal", py_normal);
  define(module, "uniform", py_uniform);
  define(module, "randint", py_randint);
  define(module, "bernoulli", py_bernoulli);
  define(module, "randperm", py_randperm);
  define(module, "dropout", py_dropout);
  define(module, "inplace_dropout", py_inplace_dropout);
  define(module, "feature_dropout", py_feature_dropout);
  define(module, "alpha_dropout", py_alpha_dropout);
  define(module, "feature_alpha_dropout", py_feature_alpha_dropout);
  define(module, "exponential", py_exponential);
  define(module, "log_normal", py_log_normal);
  define(module, "cauchy", py_cauchy);
  define(module, "geometric", py_geometric);
  define(module, "rrelu_slope", py_rrelu_slope);
  define(module, "poisson", py_poisson);
  define(module, "standard_gamma", py_standard_gamma);
  define(module, "multinomial", py_multinomial);
  define(module, "attention_dropout_mask", py_attention_dropout_mask);
}
// </generated>

}  // namespace samebits::python
