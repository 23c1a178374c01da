// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

#include <variant>

#include "families/torch_cuda/distributions/bernoulli.hpp"
#include "families/torch_cuda/distributions/cauchy.hpp"
#include "families/torch_cuda/distributions/exponential.hpp"
#include "families/torch_cuda/distributions/geometric.hpp"
#include "families/torch_cuda/distributions/log_normal.hpp"
#include "families/torch_cuda/distributions/normal.hpp"
#include "families/torch_cuda/distributions/randint.hpp"
#include "families/torch_cuda/distributions/rrelu_slope.hpp"
#include "families/torch_cuda/distributions/uniform.hpp"

namespace samebits::detail::torch_cuda {

/// The scalar, vector and CUDA kernels all visit this list, so none can leave a type out.
using AnyDistribution = std::variant<Normal, Uniform, Randint, Bernoulli, Exponential, LogNormal,
                                     Cauchy, Geometric, RreluSlope>;

inline const Distribution& as_distribution(const AnyDistribution& any) {
  return std::visit([](const Distribution& base) -> const Distribution& { return base; }, any);
}

}  // namespace samebits::detail::torch_cuda
