#include "families/tfjs/cuda/kernels.hpp"
#include "families/tfjs/dropout_plan.hpp"

namespace samebits::detail::tfjs {

void Dropout::on_cuda(cuda::Queue queue) const {
  const auto draw = [&](int64_t threshold) {
    const int64_t items = ceil_div(plan.count, AleaMaskKernel::kDraws);
    Tensor mask = cuda::scratch(queue, {items * (AleaMaskKernel::kDraws / 8)});
    CudaKernels::launch(queue, AleaMaskKernel{plan.state, threshold, cuda::bytes_of(mask)}, items);
    return mask;
  };
  const Tensor kept = draw(plan.kept_from);
  if (plan.doubled_from == DropoutPlan::kNever)
    return ApplyMask{kept, draws, plan.scale, x, y}.on_cuda(queue);
  const Tensor doubled = draw(plan.doubled_from);
  CudaKernels::launch(queue,
                      ApplyDoublingMaskKernel{cuda::bytes_of(kept), cuda::bytes_of(doubled), draws,
                                              cuda::Product::of(x, y, plan.scale)},
                      y.size());
}

}  // namespace samebits::detail::tfjs
