#pragma once

// What the operators that use a sampler share.

#include <vector>

#include "families/torch_cuda/lease.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {

/// The shape of a sampler's result. `names` are those of its parameters.
Shape broadcast_parameters(std::span<const char* const> names, const Shape& first,
                           const Shape& last);

/// Draws one value for each place of the parameters, which must broadcast together.
Tensor sample(Call& call, GeneratorLease& lease, const AnySampler& sampler,
              std::vector<Tensor> parameters, const Tensor& out);

/// The whole of an operator that is one sampler.
template <class SamplerType, class Options, class... Tensors>
Tensor sample(GeneratorLease& lease, const Options& options, const Tensors&... parameters) {
  Call call(options.execution);
  const SamplerType sampler = SamplerType::of(call, lease.release(), parameters...);
  return sample(call, lease, sampler, {parameters...}, options.out);
}

}  // namespace samebits::detail::torch_cuda
