#pragma once

// What the operators that use PyTorch's fill kernel share.

#include "call/torch_arguments.hpp"
#include "call/torch_cuda/draws.hpp"

namespace samebits::detail {

/// Lays out `count` elements. It checks, and reserves nothing.
FillLayout fill_layout(const Draws& draws, const AnyDistribution& distribution, int64_t count);

/// Draws a tensor, or a region of one. Call it after the other checks. A normal may have a mean
/// and a std as `moments`, to apply in steps.
Tensor fill(Call& call, Draws& draws, const AnyDistribution& distribution, const Shape& shape,
            const Region& region, const Tensor& out, std::span<const Moment> moments = {});

/// The whole of an operator whose distribution has only numbers as parameters.
template <class Options>
Tensor fill(Draws& draws, const AnyDistribution& distribution, const Shape& shape,
            const Options& options) {
  Call call(options.execution);
  return fill(call, draws, distribution, shape, options.region, options.out);
}

}  // namespace samebits::detail
