// `make generate` wrote this file. Edit its source, and not the file.

#include "families/torch_cpu/fronts/python.hpp"
#include "bindings/module.hpp"
#include "families/torch_cpu/generated/bodies.hpp"

namespace samebits::python::torch_cpu {
namespace {

nb::object py_normal(handle source, handle shape, handle mean, handle std, handle dtype,
                     handle region, handle out) {
  static const ops::Port& mean_port = port("CpuNormal", "mean");
  static const ops::Port& std_port = port("CpuNormal", "std");
  Arrays arrays("normal");
  NormalOptions options;
  auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  arrays.look_ahead(mean, arrays.argument("std", std));
  options.mean = arrays.operand(arrays.argument("mean", mean), mean_port, options.dtype);
  options.std = arrays.operand(arrays.argument("std", std), std_port, options.dtype);
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  return arrays.result(
      draw_from(arrays, source, detail::torch_cpu::draw_normal, options, shape_value), out);
}

nb::object py_strided_normal(handle source, handle shape, handle mean, handle std, handle dtype,
                             handle region, handle out) {
  static const ops::Port& mean_port = port("CpuStridedNormal", "mean");
  static const ops::Port& std_port = port("CpuStridedNormal", "std");
  Arrays arrays("strided_normal");
  NormalOptions options;
  auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  arrays.look_ahead(mean, arrays.argument("std", std));
  options.mean = arrays.operand(arrays.argument("mean", mean), mean_port, options.dtype);
  options.std = arrays.operand(arrays.argument("std", std), std_port, options.dtype);
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  return arrays.result(
      draw_from(arrays, source, detail::torch_cpu::draw_strided_normal, options, shape_value), out);
}

nb::object py_uniform(handle source, handle shape, handle low, handle high, handle dtype,
                      handle region, handle out) {
  Arrays arrays("uniform");
  UniformOptions options;
  auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  options.low = arrays.argument("low", low).number();
  options.high = arrays.argument("high", high).number();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  return arrays.result(
      draw_from(arrays, source, detail::torch_cpu::draw_uniform, options, shape_value), out);
}

nb::object py_randint(handle source, handle shape, handle low, handle high, handle dtype,
                      handle region, handle out) {
  Arrays arrays("randint");
  RandintOptions options;
  auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  auto low_value = arrays.argument("low", low).optional_integer();
  auto high_value = arrays.argument("high", high).optional_integer();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  return arrays.result(draw_from(arrays, source, detail::torch_cpu::draw_randint, options,
                                 shape_value, low_value, high_value),
                       out);
}

nb::object py_bernoulli(handle source, handle shape, handle p, handle dtype, handle region,
                        handle out) {
  static const ops::Port& p_port = port("CpuBernoulli", "p");
  Arrays arrays("bernoulli");
  BernoulliOptions options;
  auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  auto p_value = arrays.operand(arrays.argument("p", p), p_port, options.dtype);
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  return arrays.result(
      draw_from(arrays, source, detail::torch_cpu::draw_bernoulli, options, shape_value, p_value),
      out);
}

nb::object py_randperm(handle source, handle n, handle dtype, handle out) {
  Arrays arrays("randperm");
  RandpermOptions options;
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  auto n_value = arrays.argument("n", n).integer();
  options.execution = arrays.execution();
  return arrays.result(
      draw_from(arrays, source, detail::torch_cpu::draw_randperm, options, n_value), out);
}

nb::object py_dropout(handle source, handle x, handle p, handle noise_shape, handle global_shape,
                      handle region, handle dim_order, handle storage_offset, handle out) {
  static const ops::Port& x_port = port("CpuDropout", "x");
  Arrays arrays("dropout");
  DropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  auto x_value = arrays.input(arrays.argument("x", x), x_port);
  auto p_value = arrays.argument("p", p).number();
  options.noise_shape = arrays.argument("noise_shape", noise_shape).noise_shape(true);
  options.global_shape = arrays.argument("global_shape", global_shape).optional_shape();
  options.region =
      arrays.region(arrays.argument("region", region),
                    options.global_shape.value_or(x_value.shape()), {&x_value, &options.out});
  options.dim_order = arrays.argument("dim_order", dim_order).optional_shape();
  options.storage_offset = arrays.storage_offset(arrays.argument("storage_offset", storage_offset));
  options.execution = arrays.execution();
  return arrays.results(
      detail::tensors_of(
          draw_from(arrays, source, detail::torch_cpu::draw_dropout, options, x_value, p_value)),
      out);
}

nb::object py_exponential(handle source, handle shape, handle rate, handle dtype, handle region,
                          handle out) {
  Arrays arrays("exponential");
  ExponentialOptions options;
  auto shape_value = arrays.argument("shape", shape).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  options.rate = arrays.argument("rate", rate).number();
  options.region = arrays.region(arrays.argument("region", region), shape_value, {&options.out});
  options.execution = arrays.execution();
  return arrays.result(
      draw_from(arrays, source, detail::torch_cpu::draw_exponential, options, shape_value), out);
}

nb::object py_multinomial(handle source, handle weights, handle num_samples, handle replacement,
                          handle dim_order, handle out) {
  static const ops::Port& weights_port = port("CpuMultinomial", "weights");
  Arrays arrays("multinomial");
  MultinomialOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  auto weights_value = arrays.input(arrays.argument("weights", weights), weights_port);
  options.num_samples = arrays.argument("num_samples", num_samples).integer();
  options.replacement = arrays.argument("replacement", replacement).flag();
  options.dim_order = arrays.argument("dim_order", dim_order).optional_shape();
  options.execution = arrays.execution();
  return arrays.result(
      draw_from(arrays, source, detail::torch_cpu::draw_multinomial, options, weights_value), out);
}

}  // namespace

void bind(nb::module_& module) {
  define(module, "cpu_normal", py_normal);
  define(module, "cpu_strided_normal", py_strided_normal);
  define(module, "cpu_uniform", py_uniform);
  define(module, "cpu_randint", py_randint);
  define(module, "cpu_bernoulli", py_bernoulli);
  define(module, "cpu_randperm", py_randperm);
  define(module, "cpu_dropout", py_dropout);
  define(module, "cpu_exponential", py_exponential);
  define(module, "cpu_multinomial", py_multinomial);
}

}  // namespace samebits::python::torch_cpu
