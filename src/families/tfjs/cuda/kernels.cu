#include "exec/cuda/entry.cuh"
#include "families/tfjs/cuda/kernels.hpp"

namespace samebits::detail {

template const void* cuda::entry_of<tfjs::CudaKernels>(size_t);

}  // namespace samebits::detail
