#include "call/call.hpp"

#include <algorithm>

#include "core/overlap.hpp"
#include "cpu/backend.hpp"
#include "cpu/kernels.hpp"

namespace samebits::detail {

bool is_aligned(const Tensor& tensor) {
  auto offsets = reinterpret_cast<uintptr_t>(tensor.data());
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.shape()[axis] > 1) offsets |= static_cast<uintptr_t>(tensor.byte_strides()[axis]);
  }
  return offsets % item_size(tensor.dtype()) == 0;
}

void check_overlap(const Tensor& out, std::string_view name, const Tensor& input,
                   InPlace in_place) {
  if (!overlaps(out, input)) return;
  if (in_place == InPlace::Refused) fail_value("out must not share memory with ", name);
  if (!same_elements(out, input)) {
    fail_value("out overlaps ", name, " without being the same elements; pass a copy of ", name);
  }
}

Call::Call(const Execution& execution)
    : execution_(execution),
      device_(execution.device.value_or(Device{})),
      placed_by_(execution.device ? "the call" : ""),
      cuda_({device_.index, execution.cuda_stream}) {}

void Call::place(std::string_view name, const Tensor& tensor) {
  if (placed_by_.empty()) {
    placed_by_ = name;
    device_ = tensor.device();
    cuda_ = CudaBackend({device_.index, execution_.cuda_stream});
  } else if (tensor.device() != device_) {
    fail_value(name, " is on ", tensor.device(), ", but ", placed_by_, " is on ", device_);
  }
  if (device_.is_cuda() && !is_aligned(tensor)) {
    fail_value(name, " is on ", device_, ", where elements must be aligned to their size");
  }
}

void Call::input(std::string_view name, const Tensor& tensor, std::span<const DType> dtypes) {
  if (!tensor.defined()) fail_value(name, " must be a tensor, got none");
  check_dtype(name, tensor.dtype(), dtypes);
  place(name, tensor);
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
  place(name, out);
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
  if (!device_.is_cuda()) return Tensor::empty(shape, dtype);
  const std::shared_ptr<void> memory =
      cuda::driver().allocate(checked_bytes(shape, dtype), {device_.index, execution_.cuda_stream},
                              cuda::Lifetime::WithinTheCall);
  return {memory.get(), dtype, shape, dense_strides(shape, item_size(dtype)), device_, memory};
}

Tensor Call::contiguous(const Tensor& tensor) const {
  if (tensor.is_contiguous()) return tensor;
  Tensor result = scratch(tensor.shape(), tensor.dtype());
  backend().copy(tensor, result);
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
  cuda::driver().upload(source.data(), result.data(), source.nbytes(),
                        {device_.index, execution_.cuda_stream});
  return result;
}

std::string Call::first_outside(const Tensor& tensor, double low, double high) const {
  // An expanded tensor may stand for far more elements than it has.
  Region once;
  for (const int64_t stride : tensor.byte_strides())
    once.push_back(stride == 0 ? Slice{0, 1} : Slice{});
  const Tensor distinct = tensor.slice(once);
  const int64_t found = backend().first_outside(distinct, low, high);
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

const Backend& Call::backend() const {
  static constexpr CpuBackend kCpu;
  if (device_.is_cuda()) return cuda_;
  cpu::kernels();  // A wrong choice of kernels must throw here, before any thread starts.
  return kCpu;
}

}  // namespace samebits::detail
