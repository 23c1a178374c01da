#include "families/torch_cuda/cuda/kernels.hpp"

namespace samebits::detail::torch_cuda {

void NormalizeRows::on_cuda(cuda::Queue queue) const {
  with_float_type(gammas.dtype(), [&]<DType Type> {
    CudaKernels::launch(queue, NormalizeRow<Type>(gammas, columns), gammas.size() / columns);
  });
}

}  // namespace samebits::detail::torch_cuda
