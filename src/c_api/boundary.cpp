#include "c_api/boundary.hpp"

#include <array>
#include <cstdio>
#include <new>

#include "core/shapes.hpp"
#include "samebits/runtime.hpp"

namespace samebits::detail::c {
namespace {

// The thread's last error. It is fixed in size, so that reporting an error cannot itself fail.
thread_local std::array<char, 1024> message{};

samebits_status report(std::string_view function, const char* what, samebits_status status) {
  const std::string_view text = what;
  const bool named = text.substr(0, text.find(": ")) == function || function.empty();
  std::snprintf(message.data(), message.size(), "%.*s%s%s",
                named ? 0 : static_cast<int>(function.size()), function.data(), named ? "" : ": ",
                what);
  return status;
}

}  // namespace

samebits_status shielded(std::string_view function, FunctionRef<void()> body) noexcept {
  constexpr std::array kStatuses = {SAMEBITS_VALUE_ERROR, SAMEBITS_TYPE_ERROR,
                                    SAMEBITS_MEMORY_ERROR, SAMEBITS_DEVICE_ERROR,
                                    SAMEBITS_UNSUPPORTED};
  try {
    body();
    return SAMEBITS_OK;
  } catch (const Error& error) {
    return report(function, error.what(), kStatuses[static_cast<size_t>(error.kind())]);
  } catch (const std::bad_alloc&) {
    return report(function, "out of memory", SAMEBITS_MEMORY_ERROR);
  } catch (const std::exception& error) {
    return report(function, error.what(), SAMEBITS_INTERNAL_ERROR);
  } catch (...) {
    return report(function, "an unknown exception", SAMEBITS_INTERNAL_ERROR);
  }
}

Shape to_shape(const int64_t* sizes, int32_t rank, std::string_view name) {
  if (rank < 0 || rank > kMaxRank)
    fail_value("the rank of ", name, " must be from 0 to ", kMaxRank, ", got ", rank);
  if (rank > 0 && sizes == nullptr) fail_value("the sizes of ", name, " must not be NULL");
  return Shape(std::span(sizes, static_cast<size_t>(rank)));
}

DType to_dtype(int32_t dtype, std::string_view name) {
  static_assert(SAMEBITS_UINT64 == static_cast<int>(DType::UInt64));
  if (dtype < 0 || dtype > SAMEBITS_UINT64) fail_type(name, " has the unknown dtype ", dtype);
  return static_cast<DType>(dtype);
}

Tensor to_tensor(const samebits_tensor* tensor, std::string_view name) {
  required(tensor, name);
  const Shape shape = to_shape(tensor->shape, tensor->rank, name);
  const DType dtype = to_dtype(tensor->dtype, name);
  if (tensor->device != SAMEBITS_CPU && tensor->device != SAMEBITS_CUDA) {
    fail_value(name, " has the unknown device ", tensor->device);
  }
  if (tensor->data == nullptr && shape.count() > 0)
    fail_value("the data of ", name, " must not be NULL");
  const Device device =
      tensor->device == SAMEBITS_CUDA ? Device::cuda(tensor->device_index) : Device{};
  if (tensor->byte_strides == nullptr) return Tensor::view(tensor->data, dtype, shape, device);
  return {tensor->data, dtype, shape, to_shape(tensor->byte_strides, tensor->rank, name), device};
}

std::optional<Shape> to_noise_shape(const samebits_sizes* noise) {
  if (noise == nullptr) return {};
  return to_shape(noise->sizes, noise->rank, "noise_shape");
}

Execution providing(const Tensor& tensor, const char* name, void* cuda_stream) {
  return {.cuda_stream = cuda_stream,
          .allocate = [tensor, name](const Shape& shape, DType dtype, Device device) {
            if (tensor.dtype() != dtype)
              fail_type(name, " must be ", dtype, ", got ", tensor.dtype());
            if (tensor.shape() != shape || tensor.device() != device || !tensor.is_contiguous()) {
              fail_value(name, " must be contiguous, of shape ", shape, " and on ", device,
                         ", got shape ", tensor.shape(), " on ", tensor.device());
            }
            return tensor;
          }};
}

}  // namespace samebits::detail::c

const char* samebits_last_error(void) { return samebits::detail::c::message.data(); }

const char* samebits_version(void) { return SAMEBITS_VERSION; }

samebits_status samebits_set_num_threads(int count) {
  return samebits::detail::c::shielded("set_num_threads",
                                       [&] { samebits::set_num_threads(count); });
}
