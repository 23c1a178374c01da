#pragma once

#include "bindings/arrays.hpp"

namespace samebits::python {

inline samebits::triton::Offsets read_offsets(Arrays& arrays, const Argument& offsets,
                                              const ops::Port& port) {
  const nb::handle range = offsets.value();
  if (!PyRange_Check(range.ptr())) return arrays.input(offsets, port);
  const Py_ssize_t count = PyObject_Size(range.ptr());
  if (count < 0) offsets.wrong_value("fewer than 2**63 integers");
  // An offset has the bounds of a seed, and wraps as one does. The ends bound all between them.
  const auto at = [&](Py_ssize_t i) {
    return count == 0 ? 0 : offsets.with(nb::object(range[nb::int_(i)])).seed();
  };
  at(-1);
  return samebits::triton::OffsetRange{
      {count}, static_cast<int64_t>(at(0)), static_cast<int64_t>(count > 1 ? at(1) - at(0) : 1)};
}

}  // namespace samebits::python
