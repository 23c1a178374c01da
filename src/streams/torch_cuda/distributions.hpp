#pragma once

// The one list of distributions. The scalar, vector and CUDA kernels are instantiated from it, and
// a type that is not in it cannot be put in a plan.

#include <variant>

// <generated distribution includes>
#include "streams/torch_cuda/distributions/bernoulli.hpp"
#include "streams/torch_cuda/distributions/cauchy.hpp"
#include "streams/torch_cuda/distributions/exponential.hpp"
#include "streams/torch_cuda/distributions/geometric.hpp"
#include "streams/torch_cuda/distributions/log_normal.hpp"
#include "streams/torch_cuda/distributions/normal.hpp"
#include "streams/torch_cuda/distributions/randint.hpp"
#include "streams/torch_cuda/distributions/rrelu_slope.hpp"
#include "streams/torch_cuda/distributions/uniform.hpp"
// </generated>

namespace samebits::detail {

// <generated distributions>
using AnyDistribution = std::variant<Normal, Uniform, Randint, Bernoulli, Exponential, LogNormal,
                                     Cauchy, Geometric, RreluSlope>;
// </generated>

inline const Distribution& common_part(const AnyDistribution& any) {
  return std::visit([](const Distribution& base) -> const Distribution& { return base; }, any);
}

}  // namespace samebits::detail
