#include "source.hpp"

namespace samebits::python {

Source::Source(const Arrays& arrays, nb::handle given) : arrays_(arrays) {
  bool names_release = false;
  if (PyTuple_Check(given.ptr())) {
    stream_ = read_stream(arrays.function(), given);
    names_release = PyTuple_GetItem(given.ptr(), 3) != Py_None;
  } else if (nb::try_cast(given, generator_)) {
    names_release = generator_->names_release;
  } else {
    cpu_generator_ = &nb::cast<Bound<torch_cpu::Generator>&>(given);
    names_release = cpu_generator_->names_release;
  }
  installed_.emplace(names_release ? std::nullopt : arrays.installed_release());
}

StreamRules Source::rules() const {
  if (cpu_generator_ != nullptr) return {cpu_generator_->torch_version(), cpu_generator_->cpu()};
  return {stream_ ? stream_->torch_version : generator_->torch_version(), {}};
}

}  // namespace samebits::python
