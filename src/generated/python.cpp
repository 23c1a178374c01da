// `make generate` wrote this file. Edit its source, and not the file.

#include "bindings/module.hpp"

namespace samebits::python {

void bind_torch_cuda_by_hand(nb::module_& module);
void bind_torch_cpu_by_hand(nb::module_& module);
void bind_torch_common_by_hand(nb::module_& module);
void bind_tensor_ops_by_hand(nb::module_& module);
namespace torch_cuda {
void bind(nb::module_& module);
}
namespace torch_cpu {
void bind(nb::module_& module);
}
namespace tfjs {
void bind(nb::module_& module);
}
namespace triton {
void bind(nb::module_& module);
}

void bind_families(nb::module_& module) {
  bind_torch_cuda_by_hand(module);
  bind_torch_cpu_by_hand(module);
  bind_torch_common_by_hand(module);
  bind_tensor_ops_by_hand(module);
  torch_cuda::bind(module);
  torch_cpu::bind(module);
  tfjs::bind(module);
  triton::bind(module);
}

}  // namespace samebits::python
