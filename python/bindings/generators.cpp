// The two generators' states. Their random functions are in torch_cuda.cpp.

#include <nanobind/stl/string.h>

#include "calls.hpp"

namespace samebits::python {
namespace {

using CudaGenerator = Bound<Generator>;
using CpuGenerator = Bound<torch_cpu::Generator>;

/// A CPU generator may wait for another thread's draw, so its calls give up the GIL.
template <class G>
nb::class_<G> bind_state(nb::module_& module, const char* name) {
  return nb::class_<G>(module, name)
      .def("seed", &G::seed)
      .def("torch_version", &G::torch_version)
      .def_ro("names_release", &G::names_release)
      .def(
          "manual_seed",
          [](G& self, handle seed) {
            const uint64_t bits = Argument("manual_seed", "seed", seed).seed();
            without_gil([&] { self.manual_seed(bits); });
          },
          nb::arg().none())
      .def("get_state",
           [](const G& self) {
             const auto state = self.get_state();
             return nb::bytes(state.data(), state.size());
           })
      .def("set_state", [](G& self, const nb::bytes& state) {
        const std::span bytes(static_cast<const uint8_t*>(state.data()), state.size());
        without_gil([&] { self.set_state(bytes); });
      });
}

void construct(CpuGenerator* self, handle seed, handle cpu, handle version) {
  const Stream stream = read_stream("Generator", nb::make_tuple(seed, 0, nb::none(), version));
  new (self) CpuGenerator(version, stream.seed, Argument("Generator", "cpu", cpu).text(),
                          stream.torch_version);
}

nb::object strided_normal(handle generator, handle sizes, handle mean, handle std, handle dtype,
                          handle region, handle out) {
  static const ops::Port& mean_port = port("CpuStridedNormal", "mean");
  static const ops::Port& std_port = port("CpuStridedNormal", "std");
  Arrays arrays("strided_normal");
  NormalOptions options;
  const Shape shape = arrays.argument("shape", sizes).shape();
  options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
  options.out = arrays.output(arrays.argument("out", out));
  options.mean = arrays.operand(arrays.argument("mean", mean), mean_port, options.dtype);
  options.std = arrays.operand(arrays.argument("std", std), std_port, options.dtype);
  options.region = arrays.region(arrays.argument("region", region), shape, {&options.out});
  const Source source(arrays, generator);
  if (arrays.has_torch()) {
    source.check_layouts(
        {.shape = shape, .mean = options.mean, .std = options.std, .out = options.out});
  }
  return arrays.result(
      without_gil([&] { return source.cpu_generator()->strided_normal(shape, options); }), out);
}

}  // namespace

void bind_generators(nb::module_& module) {
  const auto any = nb::arg().none();
  bind_state<CudaGenerator>(module, "Generator")
      .def("__init__",
           [](CudaGenerator* self, const nb::tuple& stream) {
             new (self) CudaGenerator(nb::object(stream[3]), read_stream("Generator", stream));
           })
      .def("offset", &Generator::offset)
      .def("gpu", &Generator::gpu)
      .def(
          "set_offset",
          [](CudaGenerator& self, handle offset) {
            self.set_offset(Argument("Generator", "offset", offset).offset());
          },
          any);
  bind_state<CpuGenerator>(module, "CpuGenerator")
      .def("__init__", construct, any, any, any)
      .def("cpu", &torch_cpu::Generator::cpu)
      .def(
          "skip",
          [](CpuGenerator& self, handle words) {
            const uint64_t count = Argument("skip", "words", words).offset();
            without_gil([&] { self.skip(count); });
          },
          any)
      .def("strided_normal", strided_normal, any, any, any, any, any, any);
}

}  // namespace samebits::python
