// `make generate` wrote this file. Edit its source, and not the file.

#include "families/tfjs/fronts/python.hpp"
#include "bindings/module.hpp"
#include "families/tfjs/generated/bodies.hpp"

namespace samebits::python::tfjs {
namespace {

nb::object py_tfjs_dropout(handle x, handle rate, handle noise_shape, handle seed, handle out) {
  static const ops::Port& x_port = port("TfjsDropout", "x");
  Arrays arrays("tfjs_dropout");
  TfjsDropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  auto x_value = arrays.input(arrays.argument("x", x), x_port);
  auto rate_value = arrays.argument("rate", rate).number();
  options.noise_shape = rate_value == 0
                            ? std::nullopt
                            : arrays.argument("noise_shape", noise_shape).noise_shape(false);
  options.seed = rate_value == 0 ? TfjsSeed() : read_tfjs_seed(arrays.argument("seed", seed));
  options.execution = arrays.execution();
  return arrays.result(
      without_gil([&] { return samebits::tfjs_dropout(x_value, rate_value, options); }), out);
}

}  // namespace

void bind(nb::module_& module) { define(module, "tfjs_dropout", py_tfjs_dropout); }

}  // namespace samebits::python::tfjs
