#include "exec/cuda/entry.cuh"
#include "families/triton/cuda/kernels.hpp"

namespace samebits::detail {

template const void* cuda::entry_of<triton::CudaKernels>(size_t);

}  // namespace samebits::detail
