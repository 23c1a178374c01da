#pragma once

// What the operators on PyTorch's stream share when they are called by name.

#include "call/operator.hpp"
#include "call/torch_cuda/draws.hpp"

namespace samebits::detail {

/// gpu and torch_version. Operators that come from graphs without them assume a GPU.
std::vector<ops::AttributeSpec> stream_attributes(bool assumes_gpu);
ops::Port seed_input();
ops::Port offset_input();

/// Throws unless gpu and torch_version are known.
void check_stream(const Arguments& arguments);
Stream stream_of(const Arguments& arguments);

/// Calls f with the Draws of the call's generator, or else of its seed, offset, gpu and release.
template <class F>
auto with_draws(const Arguments& arguments, const F& f) {
  if (Generator* generator = arguments.options().generator) {
    Draws draws(*generator);
    return f(draws);
  }
  const Stream stream = stream_of(arguments);
  Draws draws(stream);
  return f(draws);
}

/// The call's region of the shape that the input `shape` holds. `operands` must broadcast to it.
OutputShapes infer_fill(const Arguments& arguments,
                        std::initializer_list<std::string_view> operands = {});

}  // namespace samebits::detail
