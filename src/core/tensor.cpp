// Tensor's views. Its members that allocate on a device or copy to one are in exec/transfer.cpp.

#include "samebits/tensor.hpp"

#include <cmath>
#include <utility>

#include "core/errors.hpp"
#include "core/index_map.hpp"
#include "core/shapes.hpp"

namespace samebits {

using detail::fail_type;
using detail::fail_value;

namespace {

/// A stride that never steps may be anything, and becomes 0 if sums with it could overflow.
void check_strides(const Shape& shape, Shape& strides, bool contiguous) {
  constexpr double kAddressSpace = 0x1p57;
  double span = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const double step = std::fabs(static_cast<double>(strides[axis]));
    if (step >= kAddressSpace && shape[axis] <= 1) strides[axis] = 0;
    span += step * static_cast<double>(std::max<int64_t>(shape[axis] - 1, 0));
  }
  if (span >= kAddressSpace && !contiguous)
    fail_value("byte strides ", strides, " reach beyond any memory for shape ", shape);
}

}  // namespace

std::string to_string(Device device) {
  return device.is_cuda() ? detail::concat("cuda:", device.index) : "cpu";
}

Tensor::Tensor(void* data, DType dtype, const Shape& shape, const Shape& byte_strides,
               Device device, std::shared_ptr<void> owner)
    : data_(data),
      owner_(std::move(owner)),
      shape_(shape),
      byte_strides_(byte_strides),
      size_(detail::checked_bytes(shape, dtype) / item_size(dtype)),
      device_(device),
      dtype_(dtype),
      defined_(true) {
  if (static_cast<int>(dtype) >= kDTypeCount) {
    fail_type("there is no dtype number ", static_cast<int>(dtype));
  }
  if (byte_strides.rank() != shape.rank()) {
    fail_value("strides ", byte_strides, " do not have the rank of shape ", shape);
  }
  if (data == nullptr && size_ > 0) fail_value("a tensor of shape ", shape, " has null data");
  int64_t step = item_size(dtype);
  for (int axis = shape.rank() - 1; axis >= 0 && size_ > 0; --axis) {
    contiguous_ = contiguous_ && (shape[axis] == 1 || byte_strides[axis] == step);
    step *= shape[axis];
  }
  check_strides(shape_, byte_strides_, contiguous_);
}

Tensor Tensor::view(void* data, DType dtype, const Shape& shape, Device device) {
  detail::checked_bytes(shape, dtype);
  return {data, dtype, shape, detail::dense_strides(shape, item_size(dtype)), device};
}

Tensor Tensor::view(const void* data, DType dtype, const Shape& shape, Device device) {
  return view(const_cast<void*>(data), dtype, shape, device).read_only();
}

Tensor Tensor::read_only() const {
  Tensor result = *this;
  result.writable_ = false;
  return result;
}

Tensor Tensor::slice(const Region& region) const {
  const detail::Box box = detail::resolve(region, shape_);
  void* first = static_cast<uint8_t*>(data_) + detail::IndexMap::of(box, byte_strides_).base;
  Tensor result(first, dtype_, box.shape, byte_strides_, device_, owner_);
  result.writable_ = writable_;
  return result;
}

void* Tensor::checked_data(DType expected) const {
  if (dtype_ != expected) fail_type("values: the tensor is ", dtype_, ", not ", expected);
  if (device_.is_cuda()) fail_value("values: the tensor is on ", device_, ", not on the CPU");
  if (!contiguous_ || reinterpret_cast<uintptr_t>(data_) % item_size(dtype_) != 0) {
    fail_value("values: the tensor is strided or unaligned; copy it with to() first");
  }
  return data_;
}

}  // namespace samebits
