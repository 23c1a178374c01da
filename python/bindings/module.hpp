#pragma once

// What the bindings of all typed functions share.

#include "bindings/arrays.hpp"

namespace samebits::python {

using nb::handle;

template <class F>
auto without_gil(const F& f) {
  const nb::gil_scoped_release released;
  return f();
}

/// An operator's input, which says what dtype a list or a number takes there.
inline const ops::Port& port(std::string_view op, std::string_view name) {
  const std::vector<ops::Port>& inputs = ops::schema(op).inputs;
  return *std::find_if(inputs.begin(), inputs.end(),
                       [&](const ops::Port& p) { return p.name == name; });
}

void bind_diagnosis(nb::module_& module);
void bind_registry(nb::module_& module);
/// Binds the functions of all families. src/generated/python.cpp defines it.
void bind_families(nb::module_& module);

}  // namespace samebits::python
