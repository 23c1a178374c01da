#include "families/torch_common/fronts/c.hpp"

using namespace samebits;
using namespace samebits::detail::c;

const char* samebits_torch_version(size_t index) {
  const char* version = nullptr;
  shielded("torch_version", [&] {
    if (index < torch_versions().size()) version = torch_versions()[index].c_str();
  });
  return version;
}
