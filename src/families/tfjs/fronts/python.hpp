#pragma once

#include "bindings/arguments.hpp"

namespace samebits::python {

inline TfjsSeed read_tfjs_seed(const Argument& seed) {
  if (PyBool_Check(seed.value().ptr())) seed.wrong_type("a number or a string");
  if (PyUnicode_Check(seed.value().ptr())) return seed.text();
  return seed.is_none() ? TfjsSeed() : TfjsSeed(seed.number());
}

}  // namespace samebits::python
