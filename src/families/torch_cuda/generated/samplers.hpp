// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

#include <variant>

#include "families/torch_cuda/distributions/binomial.hpp"
#include "families/torch_cuda/distributions/gamma.hpp"
#include "families/torch_cuda/distributions/poisson.hpp"

namespace samebits::detail::torch_cuda {

/// The scalar, vector and CUDA kernels all visit this list, so none can leave a type out.
using AnySampler = std::variant<Poisson, Gamma, Binomial>;

inline const Sampler& as_sampler(const AnySampler& any) {
  return std::visit([](const Sampler& base) -> const Sampler& { return base; }, any);
}

}  // namespace samebits::detail::torch_cuda
