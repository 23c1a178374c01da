#include "exec/cuda/entry.cuh"
#include "tensor_ops/cuda/kernels.hpp"

namespace samebits::detail {

template const void* cuda::entry_of<tensor_ops::CudaKernels>(size_t);

}  // namespace samebits::detail
