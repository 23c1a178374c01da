#pragma once

// What the bindings of all typed functions share.

#include "arrays.hpp"

namespace samebits::python {

using nb::handle;

inline const ops::Port& port(std::string_view op, std::string_view name) {
  const std::vector<ops::Port>& inputs = ops::schema(op).inputs;
  return *std::find_if(inputs.begin(), inputs.end(),
                       [&](const ops::Port& p) { return p.name == name; });
}

template <class F>
auto without_gil(const F& f) {
  const nb::gil_scoped_release released;
  return f();
}

/// `source` is a Generator, or a tuple for read_stream.
template <class Stateless, class Stateful>
auto draw(std::string_view function, handle source, const Stateless& stateless,
          const Stateful& stateful) {
  if (PyTuple_Check(source.ptr())) {
    const Stream stream = read_stream(function, source);
    return without_gil([&] { return stateless(stream); });
  }
  auto& generator = nb::cast<Generator&>(source);
  return without_gil([&] { return stateful(generator); });
}

/// `source` may also be a generator of the CPU stream.
template <class Stateless, class Stateful>
auto draw_on_either(std::string_view function, handle source, const Stateless& stateless,
                    const Stateful& stateful) {
  if (PyTuple_Check(source.ptr()) || !nb::isinstance<torch_cpu::Generator>(source))
    return draw(function, source, stateless, stateful);
  auto& generator = nb::cast<torch_cpu::Generator&>(source);
  return without_gil([&] { return stateful(generator); });
}

void bind_diagnosis(nb::module_& module);
void bind_generators(nb::module_& module);
void bind_torch_cuda(nb::module_& module);

}  // namespace samebits::python
