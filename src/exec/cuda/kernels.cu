#include "exec/cuda/entry.cuh"
#include "exec/cuda/kernels.hpp"

namespace samebits::detail {

template const void* cuda::entry_of<cuda::CudaKernels>(size_t);

}  // namespace samebits::detail
