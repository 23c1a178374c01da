#pragma once

// What the bindings of all typed functions share.

#include "arrays.hpp"
#include "source.hpp"

namespace samebits::python {

using nb::handle;

inline const ops::Port& port(std::string_view op, std::string_view name) {
  const std::vector<ops::Port>& inputs = ops::schema(op).inputs;
  return *std::find_if(inputs.begin(), inputs.end(),
                       [&](const ops::Port& p) { return p.name == name; });
}

void bind_diagnosis(nb::module_& module);
void bind_generators(nb::module_& module);
void bind_torch_cuda(nb::module_& module);

}  // namespace samebits::python
