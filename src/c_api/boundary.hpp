#pragma once

// What turns the arguments of any C function into C++ values, and its exceptions into a status.

#include <string_view>

#include "core/errors.hpp"
#include "core/function_ref.hpp"
#include "samebits/samebits.h"

#include "samebits/tensor.hpp"

namespace samebits::detail::c {

/// Runs a function's body, and turns whatever it throws into a status and this thread's message.
/// A message that does not yet begin with the function's name is given it.
samebits_status shielded(std::string_view function, FunctionRef<void()> body) noexcept;

template <class T>
T* required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail_value(name, " must not be NULL");
  return pointer;
}

Shape to_shape(const int64_t* sizes, int32_t rank, std::string_view name);
DType to_dtype(int32_t dtype, std::string_view name);
Tensor to_tensor(const samebits_tensor* tensor, std::string_view name);
std::optional<Shape> to_noise_shape(const samebits_sizes* noise);

/// An Execution whose allocator hands out the caller's tensor, for a result that has no `out`.
Execution providing(const Tensor& tensor, const char* name, void* cuda_stream);

/// Sets where a function's result goes.
template <class Options>
void set_output(const samebits_tensor* out, Options& options) {
  options.out = to_tensor(out, "out");
  options.execution.cuda_stream = out->cuda_stream;
}

/// The same for an array with a tensor for each result. The first gives the stream.
template <class Options>
void set_outputs(const samebits_tensor* out, int count, Options& options) {
  options.execution.cuda_stream = required(out, "out")->cuda_stream;
  for (int i = 0; i < count; ++i) options.out.push_back(to_tensor(out + i, concat("out[", i, "]")));
}

}  // namespace samebits::detail::c
