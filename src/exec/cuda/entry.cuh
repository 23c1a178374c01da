#pragma once

// Defines entry_of, for a kernels.cu to instantiate. Without nvcc that file is compiled as C++, and
// has no entries.

#include <array>

#include "exec/cuda/launch.hpp"

namespace samebits::detail::cuda {

#ifdef __CUDACC__
// Asking for only two blocks an SM leaves the compiler the registers that avoid spills.
template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads, 2)
    entry(const __grid_constant__ Kernel kernel, int64_t items) {
  run_thread(kernel, items, {gridDim.x, blockDim.x}, blockIdx.x, threadIdx.x);
}
#endif

template <class... Kernels>
std::array<const void*, sizeof...(Kernels)> entries_of(KernelList<Kernels...> /*list*/) {
#ifdef __CUDACC__
  return {reinterpret_cast<const void*>(entry<Kernels>)...};
#else
  return {};
#endif
}

template <class List>
const void* entry_of(size_t kernel_index) {
  return entries_of(List())[kernel_index];
}

}  // namespace samebits::detail::cuda
