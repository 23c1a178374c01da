// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

#include "exec/cuda/kernels.hpp"
#include "families/tfjs/cuda/kernels.hpp"
#include "families/torch_cuda/cuda/kernels.hpp"
#include "families/triton/cuda/kernels.hpp"
#include "tensor_ops/cuda/kernels.hpp"

namespace samebits::detail {

/// For the tests, which run every kernel on the host.
using AllCudaKernels =
    decltype(cuda::CudaKernels() + torch_cuda::CudaKernels() + tfjs::CudaKernels() +
             triton::CudaKernels() + tensor_ops::CudaKernels());

}  // namespace samebits::detail
