// The members of Tensor that need a back end.

#include "core/copy.hpp"
#include "core/memory.hpp"
#include "exec/call.hpp"

namespace samebits {

using namespace detail;

Tensor Tensor::empty(const Shape& shape, DType dtype, Device device, void* cuda_stream) {
  if (!device.is_cuda()) return host_tensor(shape, dtype);
  std::shared_ptr<void> memory = cuda::driver().allocate(
      checked_bytes(shape, dtype), {device.index, cuda_stream}, cuda::Lifetime::Any);
  void* data = memory.get();
  return {data, dtype, shape, dense_strides(shape, item_size(dtype)), device, std::move(memory)};
}

Tensor Tensor::to(DType dtype) const {
  const DefaultFloatEnvironment environment;
  if (device_.is_cuda()) fail_value("a tensor on ", device_, " cannot be converted to ", dtype);
  if (is_floating(dtype_) && !is_floating(dtype)) {
    fail_type("a ", dtype_, " tensor cannot be converted to ", dtype);
  }
  if (!defined_) return {};
  Tensor result = empty(shape_, dtype);
  copy(*this, result);
  return result;
}

Tensor Tensor::to(Device device, void* cuda_stream) const {
  if (!defined_ || (!device.is_cuda() && !device_.is_cuda())) return to(dtype_);
  if (device.is_cuda() && device_.is_cuda() && device != device_) {
    fail_value("a tensor on ", device_, " reaches ", device, " by way of the CPU");
  }
  const Execution execution{.device = device_, .cuda_stream = cuda_stream};
  Call call(execution);
  call.input("the tensor", *this, std::array{dtype_});
  const Tensor source = call.contiguous(*this);
  Tensor result = empty(shape_, dtype_, device, cuda_stream);
  const cuda::Queue queue{(device.is_cuda() ? device : device_).index, cuda_stream};
  cuda::driver().transfer(source.data(), result.data(), nbytes(), queue);
  return result;
}

}  // namespace samebits
