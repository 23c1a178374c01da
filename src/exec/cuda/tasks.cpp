#include "exec/tasks.hpp"

#include "exec/cuda/kernels.hpp"

namespace samebits::detail {

using namespace cuda;

void Copy::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(queue, CopyKernel{Elements::of(from), Elements::of(to)}, to.size());
}

void Zero::on_cuda(cuda::Queue queue) const { Copy{{}, out}.on_cuda(queue); }

int64_t FindOutside::on_cuda(cuda::Queue queue) const {
  long long first = x.size();
  const Tensor result = scratch(queue, {sizeof first});
  driver().upload(&first, result.data(), sizeof first, queue);
  CudaKernels::launch(
      queue, FindOutsideKernel{Elements::of(x), low, high, static_cast<long long*>(result.data())},
      x.size());
  driver().transfer(result.data(), &first, sizeof first, queue);
  return first;
}

void ApplyMoments::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(queue,
                      ApplyMomentsKernel{{Elements::of(mean.tensor), mean.number},
                                         {Elements::of(std.tensor), std.number},
                                         Elements::of(out)},
                      out.size());
}

void ApplyMask::on_cuda(cuda::Queue queue) const {
  with_float_type(x.dtype(), [&]<DType Type> {
    CudaKernels::launch(
        queue, ApplyMaskKernel<Type>{{bytes_of(mask), bits, y.size()}, Product::of(x, y, scale)},
        ceil_div(y.size(), 8));
  });
}

void ShiftByMask::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(
      queue, ShiftByMaskKernel{bytes_of(mask), bits, kept, dropped, Elements::of(y)}, y.size());
}

void PackMask::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(queue, PackMaskKernel{bytes_of(flags), flags.size(), bytes_of(mask)},
                      mask.size());
}

void UnpackMask::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(queue, UnpackMaskKernel{bytes_of(mask), bytes_of(out)}, out.size());
}

void ConstantMask::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(queue, ConstantMaskKernel{bytes_of(mask), kept ? count : 0}, mask.size());
}

}  // namespace samebits::detail
