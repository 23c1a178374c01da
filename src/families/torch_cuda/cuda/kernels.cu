#include "exec/cuda/entry.cuh"
#include "families/torch_cuda/cuda/kernels.hpp"

namespace samebits::detail {

template const void* cuda::entry_of<torch_cuda::CudaKernels>(size_t);

}  // namespace samebits::detail
