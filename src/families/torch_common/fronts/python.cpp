// What samebits.torch needs to know of the releases.

#include "families/torch_common/fronts/python.hpp"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace samebits::python {

void bind_torch_common_by_hand(nb::module_& module) {
  module.def("torch_versions", torch_versions);
  module.def("torch_rules", [](std::string_view version) {
    const detail::TorchRelease release(version);
    nb::dict rules;
    for (const detail::Change& change : detail::kChanges)
      rules[nb::cast(change.name)] = release.has(change);
    return rules;
  });
}

}  // namespace samebits::python
