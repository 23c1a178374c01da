#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/ops/sample.hpp"
#include "registry/operator.hpp"

namespace samebits::detail::torch_cuda {

Tensor draw_binomial(GeneratorLease& lease, const Tensor& count, const Tensor& prob,
                     const BinomialOptions& options) {
  return sample<Binomial>(lease, options, count, prob);
}

OutputShapes infer_binomial(const Arguments& arguments) {
  const std::optional<Shape>& count = arguments.info("count").shape;
  const std::optional<Shape>& prob = arguments.info("prob").shape;
  if (!count || !prob) return {std::nullopt};
  return {broadcast_parameters(Binomial::kNames, *count, *prob)};
}

}  // namespace samebits::detail::torch_cuda
