#include "exec/call.hpp"

#include <algorithm>

#include "core/element.hpp"

namespace samebits::detail {

bool is_aligned(const Tensor& tensor) {
  auto offsets = reinterpret_cast<uintptr_t>(tensor.data());
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.shape()[axis] > 1) offsets |= static_cast<uintptr_t>(tensor.byte_strides()[axis]);
  }
  return offsets % item_size(tensor.dtype()) == 0;
}

Call::Call(const Execution& execution)
    : execution_(execution),
      device_(execution.device.value_or(Device{})),
      device_argument_(execution.device ? "the call" : "") {}

void Call::require_device(std::string_view name, const Tensor& tensor) {
  if (device_argument_.empty()) {
    device_argument_ = name;
    device_ = tensor.device();
  } else if (tensor.device() != device_) {
    fail_value(name, " is on ", tensor.device(), ", but ", device_argument_, " is on ", device_);
  }
  if (device_.is_cuda() && !is_aligned(tensor)) {
    fail_value(name, " is on ", device_, ", where elements must be aligned to their size");
  }
}

void Call::input(std::string_view name, const Tensor& tensor, std::span<const DType> dtypes) {
  if (!tensor.defined()) fail_value(name, " must be a tensor, got none");
  check_dtype(name, tensor.dtype(), dtypes);
  require_device(name, tensor);
}

void Call::check_output(const Tensor& out, const Shape& shape, DType dtype, std::string_view name) {
  if (out.dtype() != dtype) {
    fail_type(name, " must have the result's dtype, ", dtype, ", got ", out.dtype());
  }
  if (!out.defined() || out.shape() != shape) {
    fail_value(name, " must have the result's shape, ", shape, ", got ", out.shape());
  }
  if (!out.writable()) fail_value(name, " is read-only");
  if (overlaps_itself(out)) {
    fail_value(name, " has elements that share memory: its byte strides are ", out.byte_strides());
  }
  require_device(name, out);
  interruptible_.stop();
}

Tensor Call::output(const Tensor& out, const Shape& shape, DType dtype, std::string_view name) {
  if (!out.defined()) return allocate(shape, dtype);
  check_output(out, shape, dtype, name);
  return out;
}

Tensor Call::allocate(const Shape& shape, DType dtype) const {
  if (!execution_.allocate) return Tensor::empty(shape, dtype, device_, execution_.cuda_stream);
  checked_bytes(shape, dtype);
  Tensor result = execution_.allocate(shape, dtype, device_);
  if (!result.defined() || result.shape() != shape || result.dtype() != dtype ||
      result.device() != device_ || !result.is_contiguous() || !result.writable() ||
      !is_aligned(result)) {
    fail_value("allocate must give a writable, aligned, row-major ", dtype, " tensor of shape ",
               shape, " on ", device_);
  }
  return result;
}

Tensor Call::scratch(const Shape& shape, DType dtype) const {
  return device_.is_cuda() ? cuda::scratch(queue(), shape, dtype) : Tensor::empty(shape, dtype);
}

Tensor Call::contiguous(const Tensor& tensor) const {
  if (tensor.is_contiguous()) return tensor;
  Tensor result = scratch(tensor.shape(), tensor.dtype());
  run(Copy{tensor, result});
  return result;
}

Tensor Call::on_host(const Tensor& tensor) const {
  if (!tensor.device().is_cuda() && tensor.is_contiguous() && is_aligned(tensor)) return tensor;
  return tensor.to(Device{}, execution_.cuda_stream);
}

Tensor Call::on_device(const Tensor& tensor) const {
  if (!device_.is_cuda()) return tensor;
  const Tensor source = on_host(tensor);
  Tensor result = scratch(tensor.shape(), tensor.dtype());
  cuda::driver().upload(source.data(), result.data(), source.nbytes(), queue());
  return result;
}

std::string Call::first_outside(const Tensor& tensor, double low, double high) const {
  // An expanded tensor may stand for far more elements than it has.
  Region once;
  for (const int64_t stride : tensor.byte_strides())
    once.push_back(stride == 0 ? Slice{0, 1} : Slice{});
  const Tensor distinct = tensor.slice(once);
  const int64_t found = run(FindOutside{distinct, low, high});
  if (found == distinct.size()) return {};
  const int64_t position = IndexMap::of(distinct.shape(), dense_strides(tensor.shape())).at(found);
  const Tensor element =
      on_host(Tensor::view(Elements::of(tensor).at(position), tensor.dtype(), {}, device_));
  const double value = load_double(element.data(), element.dtype());
  const std::string shown =
      tensor.dtype() == DType::Float64 ? concat(value) : concat(static_cast<float>(value));
  return concat(shown, " at position ", position);
}

void Call::check_range(std::string_view name, const Tensor& tensor, double low, double high,
                       std::string_view requirement) const {
  const std::string found = first_outside(tensor, low, high);
  if (!found.empty()) fail_value(name, " must be ", requirement, ", got ", found);
}

}  // namespace samebits::detail
