#pragma once

// A few draws depend on the last bit of a function that CUDA keeps to itself. A back end writes NaN
// for such an element, and the call is then refused.

#include "exec/call.hpp"

namespace samebits::detail::torch_cuda {

/// Has `draw(tensor)` fill `y`, which is `out` or else new. A refusal leaves `out` as it was.
template <class F>
void draw_unless_in_doubt(const Call& call, bool may_doubt, const Tensor& y, const Tensor& out,
                          const F& draw) {
  if (!may_doubt) return draw(y);
  const Tensor drawn = out.defined() ? call.scratch(y.shape(), y.dtype()) : y;
  draw(drawn);
  const int64_t position = call.run(FindOutside{drawn, -INFINITY, INFINITY});
  if (position < drawn.size()) {
    fail_unsupported("the draw at position ", position, " lies so near a boundary that the last ",
                     "bit of a function of CUDA's decides it, and that bit is not known; use ",
                     "another seed, or draw on the CPU, in the original too");
  }
  if (out.defined()) call.run(Copy{drawn, y});
}

}  // namespace samebits::detail::torch_cuda
