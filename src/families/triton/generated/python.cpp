// `make generate` wrote this file. Edit its source, and not the file.

#include "families/triton/fronts/python.hpp"
#include "bindings/module.hpp"
#include "families/triton/generated/bodies.hpp"

namespace samebits::python::triton {
namespace {

using namespace samebits::triton;

nb::object py_rand(handle seed, handle offsets, handle out) {
  static const ops::Port& offsets_port = port("TritonRand", "offsets");
  Arrays arrays("triton.rand");
  Options options;
  options.out = arrays.output(arrays.argument("out", out));
  auto seed_value = arrays.argument("seed", seed).seed();
  auto offsets_value = read_offsets(arrays, arrays.argument("offsets", offsets), offsets_port);
  options.execution = arrays.execution();
  return arrays.result(
      without_gil([&] { return samebits::triton::rand(seed_value, offsets_value, options); }), out);
}

nb::object py_randn(handle seed, handle offsets, handle out) {
  static const ops::Port& offsets_port = port("TritonRandn", "offsets");
  Arrays arrays("triton.randn");
  Options options;
  options.out = arrays.output(arrays.argument("out", out));
  auto seed_value = arrays.argument("seed", seed).seed();
  auto offsets_value = read_offsets(arrays, arrays.argument("offsets", offsets), offsets_port);
  options.execution = arrays.execution();
  return arrays.result(
      without_gil([&] { return samebits::triton::randn(seed_value, offsets_value, options); }),
      out);
}

nb::object py_randint(handle seed, handle offsets, handle out) {
  static const ops::Port& offsets_port = port("TritonRandint", "offsets");
  Arrays arrays("triton.randint");
  Options options;
  options.out = arrays.output(arrays.argument("out", out));
  auto seed_value = arrays.argument("seed", seed).seed();
  auto offsets_value = read_offsets(arrays, arrays.argument("offsets", offsets), offsets_port);
  options.execution = arrays.execution();
  return arrays.result(
      without_gil([&] { return samebits::triton::randint(seed_value, offsets_value, options); }),
      out);
}

nb::object py_rand4x(handle seed, handle offsets, handle out) {
  static const ops::Port& offsets_port = port("TritonRand4x", "offsets");
  Arrays arrays("triton.rand4x");
  Options4x options;
  options.out = arrays.outputs(arrays.argument("out", out), 4);
  auto seed_value = arrays.argument("seed", seed).seed();
  auto offsets_value = read_offsets(arrays, arrays.argument("offsets", offsets), offsets_port);
  options.execution = arrays.execution();
  return arrays.results(detail::tensors_of(without_gil([&] {
                          return samebits::triton::rand4x(seed_value, offsets_value, options);
                        })),
                        out);
}

nb::object py_randn4x(handle seed, handle offsets, handle out) {
  static const ops::Port& offsets_port = port("TritonRandn4x", "offsets");
  Arrays arrays("triton.randn4x");
  Options4x options;
  options.out = arrays.outputs(arrays.argument("out", out), 4);
  auto seed_value = arrays.argument("seed", seed).seed();
  auto offsets_value = read_offsets(arrays, arrays.argument("offsets", offsets), offsets_port);
  options.execution = arrays.execution();
  return arrays.results(detail::tensors_of(without_gil([&] {
                          return samebits::triton::randn4x(seed_value, offsets_value, options);
                        })),
                        out);
}

nb::object py_randint4x(handle seed, handle offsets, handle out) {
  static const ops::Port& offsets_port = port("TritonRandint4x", "offsets");
  Arrays arrays("triton.randint4x");
  Options4x options;
  options.out = arrays.outputs(arrays.argument("out", out), 4);
  auto seed_value = arrays.argument("seed", seed).seed();
  auto offsets_value = read_offsets(arrays, arrays.argument("offsets", offsets), offsets_port);
  options.execution = arrays.execution();
  return arrays.results(detail::tensors_of(without_gil([&] {
                          return samebits::triton::randint4x(seed_value, offsets_value, options);
                        })),
                        out);
}

}  // namespace

void bind(nb::module_& module) {
  define(module, "triton_rand", py_rand);
  define(module, "triton_randn", py_randn);
  define(module, "triton_randint", py_randint);
  define(module, "triton_rand4x", py_rand4x);
  define(module, "triton_randn4x", py_randn4x);
  define(module, "triton_randint4x", py_randint4x);
}

}  // namespace samebits::python::triton
