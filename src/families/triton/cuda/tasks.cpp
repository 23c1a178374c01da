#include "families/triton/cuda/kernels.hpp"

namespace samebits::detail::triton {
namespace {

template <int Results>
void launch_draw(const Draw& task, cuda::Queue queue) {
  DrawKernel<Results> kernel{task.plan};
  if (const auto* range = std::get_if<samebits::triton::OffsetRange>(&task.offsets)) {
    kernel.start = range->start;
    kernel.step = range->step;
  } else {
    kernel.offsets = Elements::of(std::get<Tensor>(task.offsets));
  }
  std::transform(task.out.begin(), task.out.begin() + Results, kernel.out, Elements::of);
  CudaKernels::launch(queue, kernel, task.out[0].size());
}

}  // namespace

void Draw::on_cuda(cuda::Queue queue) const {
  plan.results == 1 ? launch_draw<1>(*this, queue) : launch_draw<kMostResults>(*this, queue);
}

}  // namespace samebits::detail::triton
