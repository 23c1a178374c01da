#include "families/torch_cuda/ops/increments.hpp"

#include "families/torch_cuda/ops/fill.hpp"

namespace samebits::detail::torch_cuda {

uint64_t attention_increment(bool flash, const Shape& shape) {
  return flash ? uint64_t{kFlashBlocks} * shape[0] * shape[1] : round_up(shape.count(), 4);
}

uint64_t increment_of(const GeneratorLease& lease, std::string_view kernel, const Shape& shape,
                      DType dtype) {
  // cuDNN's recurrent layers fill one element, which seeds their own generator.
  if (kernel == "cudnn_rnn") return launch_increment(1, kThreadsPerBlock, 2);
  if (kernel == "fill")
    return fill_layout(lease, Distribution::in(dtype), true, shape.count()).increment();
  if (kernel == "poisson") return Poisson::kIncrement;
  if (kernel == "standard_gamma" || kernel == "dirichlet") return Gamma::kIncrement;
  if (kernel == "binomial") return Binomial::kIncrement;
  if (kernel == "multinomial_cdf") return CdfPlan::increment(shape.count());
  if (kernel == "flash" || kernel == "efficient" || kernel == "cudnn")
    return attention_increment(kernel == "flash", shape);
  fail_value("PyTorch has no such kernel");
}

}  // namespace samebits::detail::torch_cuda
