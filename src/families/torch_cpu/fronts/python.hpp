#pragma once

#include "families/torch_common/fronts/python.hpp"
#include "families/torch_cpu/lease.hpp"

namespace samebits::python::torch_cpu {

/// Runs the body of a random function. `source` is a generator.
template <class... Arguments>
auto draw_from(Arrays& arrays, handle source, const Arguments&... arguments) {
  return draw_from_generator<detail::torch_cpu::GeneratorLease, samebits::torch_cpu::Generator>(
      arrays, source, arguments...);
}

}  // namespace samebits::python::torch_cpu
