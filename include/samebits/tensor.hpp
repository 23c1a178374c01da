#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "samebits/dtype.hpp"
#include "samebits/error.hpp"
#include "samebits/shape.hpp"

namespace samebits {

namespace detail {
struct Caller;
}

struct Device {
  enum class Kind : uint8_t { Cpu, Cuda };
  Kind kind = Kind::Cpu;
  int index = 0;

  static constexpr Device cuda(int index = 0) { return {Kind::Cuda, index}; }
  constexpr bool is_cuda() const { return kind == Kind::Cuda; }
  friend bool operator==(const Device&, const Device&) = default;
};

/// "cpu", or for example "cuda:0".
SAMEBITS_API std::string to_string(Device device);

/// A view of memory, which it may share ownership of. Copies refer to the same elements.
class SAMEBITS_API Tensor {
 public:
  /// No tensor: an optional argument that is left out.
  Tensor() = default;
  /// A strided view. Strides are in bytes and may be negative; CPU data need not be aligned.
  Tensor(void* data, DType dtype, const Shape& shape, const Shape& byte_strides, Device device = {},
         std::shared_ptr<void> owner = {});

  /// Row-major views of the caller's memory. A view of const memory cannot be an `out`.
  static Tensor view(void* data, DType dtype, const Shape& shape, Device device = {});
  static Tensor view(const void* data, DType dtype, const Shape& shape, Device device = {});
  template <class T>
  static Tensor view(T* data, const Shape& shape, Device device = {}) {
    return view(data, dtype_of<T>(), shape, device);
  }

  /// A new row-major tensor whose elements are not set. CUDA memory serves any stream and may
  /// outlive `cuda_stream`. Freeing it waits for the device.
  static Tensor empty(const Shape& shape, DType dtype, Device device = {},
                      void* cuda_stream = nullptr);
  /// A new vector that holds a copy of `values`.
  template <class T>
  static Tensor of(const std::vector<T>& values) {
    Tensor result = empty({static_cast<int64_t>(values.size())}, dtype_of<T>());
    std::copy(values.begin(), values.end(), static_cast<T*>(result.data()));
    return result;
  }
  /// A new tensor of rank 0.
  template <class T>
  static Tensor scalar(T value) {
    Tensor result = empty({}, dtype_of<T>());
    *static_cast<T*>(result.data()) = value;
    return result;
  }

  bool defined() const { return defined_; }
  void* data() const { return data_; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  const Shape& byte_strides() const { return byte_strides_; }
  Device device() const { return device_; }
  const std::shared_ptr<void>& owner() const { return owner_; }
  bool writable() const { return writable_; }
  int rank() const { return shape_.rank(); }
  int64_t size() const { return size_; }
  int64_t nbytes() const { return size_ * item_size(dtype_); }
  /// Whether it is row-major without gaps.
  bool is_contiguous() const { return contiguous_; }

  /// The elements of a contiguous, aligned CPU tensor whose dtype is T's. Throws for any other.
  template <class T>
  std::span<T> values() const& {
    return {static_cast<T*>(checked_data(dtype_of<T>())), static_cast<size_t>(size_)};
  }
  /// Deleted, since the span would outlive the memory: name the tensor first.
  template <class T>
  std::span<T> values() const&& = delete;

  /// Views of the same memory.
  Tensor slice(const Region& region) const;
  Tensor read_only() const;

  /// A row-major copy of a CPU tensor. Floats round to nearest even (to 16 bits by way of float32,
  /// as in PyTorch) and integers wrap. A float dtype does not convert to an integer one.
  Tensor to(DType dtype) const;
  /// A row-major copy on `device`. It waits for `cuda_stream`.
  Tensor to(Device device, void* cuda_stream = nullptr) const;

 private:
  void* checked_data(DType expected) const;

  void* data_ = nullptr;
  std::shared_ptr<void> owner_;
  Shape shape_;
  Shape byte_strides_;
  int64_t size_ = 0;
  Device device_;
  DType dtype_ = DType::Float32;
  bool defined_ = false;
  bool writable_ = true;
  bool contiguous_ = true;
};

/// Where and how a call runs. It never changes a result.
struct Execution {
  /// The device to run on: by default that of the tensor arguments, or without any the CPU.
  std::optional<Device> device{};
  /// A cudaStream_t; null is the default stream.
  void* cuda_stream = nullptr;
  /// Allocates row-major results in place of Tensor::empty.
  std::function<Tensor(const Shape&, DType, Device)> allocate{};
  /// For samebits' own Python bindings. Leave it null.
  const detail::Caller* caller = nullptr;
};

}  // namespace samebits
