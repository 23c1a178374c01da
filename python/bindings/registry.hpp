#pragma once

#include "arguments.hpp"

namespace samebits::python {

void bind_registry(nb::module_& module);

}  // namespace samebits::python
