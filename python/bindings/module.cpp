// samebits._core. The package's functions pass their arguments here by position.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings/module.hpp"
#include "core/interrupts.hpp"
#include "exec/cuda/driver.hpp"

namespace samebits::python {
namespace {

/// A generator may wait for another thread's draw, so the calls that change it give up the GIL.
void bind_generator_base(nb::module_& module) {
  nb::class_<GeneratorBase>(module, "GeneratorBase")
      .def("seed", &GeneratorBase::seed)
      .def(
          "manual_seed",
          [](GeneratorBase& self, handle seed) {
            const uint64_t bits = Argument("manual_seed", "seed", seed).seed();
            without_gil([&] { self.manual_seed(bits); });
          },
          nb::arg().none())
      .def("get_state",
           [](const GeneratorBase& self) {
             const std::vector<uint8_t> state = self.state_bytes();
             return nb::bytes(state.data(), state.size());
           })
      .def("set_state", [](GeneratorBase& self, const nb::bytes& state) {
        const std::span bytes(static_cast<const uint8_t*>(state.data()), state.size());
        without_gil([&] { self.set_state(bytes); });
      });
}

void bind_runtime(nb::module_& module) {
  define(
      module, "set_num_threads", +[](handle n) {
        const Argument count("set_num_threads", "n", n);
        if (count.integer() != static_cast<int>(count.integer()))
          count.wrong_value("from 0 to 1024");
        set_num_threads(static_cast<int>(count.integer()));
      });
  define(
      module, "set_cpu_target",
      +[](handle name) { set_cpu_target(Argument("set_cpu_target", "name", name).text()); });
  module.def("num_threads", num_threads);
  module.def("cpu_targets", cpu_targets);
  module.def("cpu_target", cpu_target);
  module.def("cuda_device_count", cuda_device_count);
  // For the tests, which run the CUDA kernels on the host.
  module.def("substitute_driver", [](const nb::capsule& driver) {
    detail::cuda::substitute_driver(static_cast<const detail::cuda::Driver*>(driver.data()));
  });
  module.def("build_info", [] {
    const BuildInfo info = build_info();
    return nb::make_tuple(info.version, info.compiler, info.highway, info.openmp, info.cuda);
  });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const std::array types = {PyExc_ValueError, PyExc_TypeError, PyExc_MemoryError,
                              PyExc_RuntimeError, PyExc_NotImplementedError};
    // A message may quote text that is not UTF-8.
    PyErr_Format(types[static_cast<size_t>(error.kind())], "%s", error.what());
  }
}

}  // namespace
}  // namespace samebits::python

NB_MODULE(_core, module) {
  using namespace samebits::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  samebits::detail::set_interrupt_check([] {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
  import_numpy();
  bind_runtime(module);
  bind_generator_base(module);
  bind_families(module);
  bind_diagnosis(module);
  bind_registry(module);
}
