// The bindings for the generator's state.

#include "families/torch_cpu/fronts/python.hpp"

namespace samebits::python {

void bind_torch_cpu_by_hand(nb::module_& module) {
  using Held = Bound<samebits::torch_cpu::Generator>;
  const auto any = nb::arg().none();
  bind_torch_generator<samebits::torch_cpu::Generator>(module, "CpuGenerator")
      .def(
          "__init__",
          [](Held* self, handle seed, handle cpu, handle version) {
            const uint64_t bits = Argument("Generator", "seed", seed).seed();
            const std::string release = read_version({"Generator", "torch_version", version});
            new (self) Held(version, bits, Argument("Generator", "cpu", cpu).text(), release);
          },
          any, any, any)
      .def("cpu", [](const Held& self) { return self.cpu(); })
      .def(
          "skip",
          [](Held& self, handle words) {
            const uint64_t count = Argument("skip", "words", words).offset();
            without_gil([&] { self.skip(count); });
          },
          any);
}

}  // namespace samebits::python
