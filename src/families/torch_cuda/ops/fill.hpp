#pragma once

// What the operators that use PyTorch's fill kernel share.

#include "families/torch_common/arguments.hpp"
#include "families/torch_cuda/lease.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {

/// The layout of `count` elements. It throws if PyTorch has no result, and reserves nothing.
FillLayout fill_layout(const GeneratorLease& lease, const AnyDistribution& distribution,
                       int64_t count);
/// `in_pieces` says whether a tensor above 2 GiB takes several launches.
FillLayout fill_layout(const GeneratorLease& lease, const Distribution& distribution,
                       bool in_pieces, int64_t count);

/// Draws a tensor, or a region of one. Call it after the other checks. `moments` is null unless
/// normal's mean or std is a tensor, which is applied after the fill.
Tensor fill(Call& call, GeneratorLease& lease, const AnyDistribution& distribution,
            const Shape& shape, const Region& region, const Tensor& out,
            const NormalArguments* moments = nullptr);

/// The whole body of an operator whose distribution has only numbers as parameters.
template <class Options>
Tensor fill(GeneratorLease& lease, const AnyDistribution& distribution, const Shape& shape,
            const Options& options) {
  Call call(options.execution);
  return fill(call, lease, distribution, shape, options.region, options.out);
}

}  // namespace samebits::detail::torch_cuda
