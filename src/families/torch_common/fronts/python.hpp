#pragma once

#include <nanobind/stl/string.h>
#include "bindings/module.hpp"
#include "families/torch_common/arguments.hpp"

namespace samebits::python {

/// A generator of PyTorch's as Python holds it.
template <class Generator>
struct Bound : Generator {
  template <class... Arguments>
  explicit Bound(handle torch_version, const Arguments&... arguments)
      : Generator(arguments...), names_release(!torch_version.is_none()) {}

  /// Whether it was made with a torch_version.
  bool names_release;
};

template <class Generator>
nb::class_<Bound<Generator>, GeneratorBase> bind_torch_generator(nb::module_& module,
                                                                 const char* name) {
  return nb::class_<Bound<Generator>, GeneratorBase>(module, name)
      .def("torch_version", [](const Bound<Generator>& self) { return self.torch_version(); })
      .def_ro("names_release", &Bound<Generator>::names_release);
}

/// A torch_version, or the default for None.
inline std::string read_version(const Argument& version) {
  if (version.is_none()) return kDefaultTorchVersion;
  if (!PyUnicode_Check(version.value().ptr()))
    version.wrong_type("a string such as '2.10', since as a number 2.10 equals 2.1");
  return version.text();
}

/// Runs the body of a random function with a lease on a generator that Python holds.
template <class Lease, class Generator, class... Arguments>
auto draw_from_generator(Arrays& arrays, handle source, const Arguments&... arguments) {
  auto& generator = nb::cast<Bound<Generator>&>(source);
  if (!generator.names_release) arrays.expect_installed_release();
  return without_gil(
      [&] { return detail::with_lease<Lease>(arrays.function(), generator, arguments...); });
}

}  // namespace samebits::python
