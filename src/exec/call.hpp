#pragma once

// What every operator does around its kernel.

#include <span>
#include <string_view>

#include "core/checks.hpp"
#include "core/interrupts.hpp"
#include "core/overlap.hpp"
#include "exec/guarded.hpp"
#include "exec/tasks.hpp"
#include "simd/targets.hpp"

namespace samebits::detail {

/// One call of an operator: it finds the device, checks and allocates tensors, and runs tasks.
class Call {
 public:
  explicit Call(const Execution& execution);

  /// Checks a tensor argument. Every one must come here before anything is allocated.
  void input(std::string_view name, const Tensor& tensor, std::span<const DType> dtypes);
  /// The caller's `out`, checked, or else a new tensor.
  Tensor output(const Tensor& out, const Shape& shape, DType dtype, std::string_view name = "out");
  void check_output(const Tensor& out, const Shape& shape, DType dtype, std::string_view name);

  Tensor allocate(const Shape& shape, DType dtype) const;
  /// Memory that the caller never sees.
  Tensor scratch(const Shape& shape, DType dtype) const;
  /// The tensor itself if it is contiguous, or else a copy.
  Tensor contiguous(const Tensor& tensor) const;
  /// The tensor or a copy that is contiguous, aligned and on the CPU. It waits for a device.
  Tensor on_host(const Tensor& tensor) const;
  /// A CPU tensor itself, or its copy on the call's device.
  Tensor on_device(const Tensor& tensor) const;
  /// The first element of a float tensor that is not in [low, high], as "VALUE at position I". It
  /// is empty if there is none.
  std::string first_outside(const Tensor& tensor, double low, double high) const;
  /// Throws if first_outside() finds an element.
  void check_range(std::string_view name, const Tensor& tensor, double low, double high,
                   std::string_view requirement) const;

  /// What a front knows of the PyTorch tensors among the arguments. It is null without any.
  const Caller* caller() const { return execution_.caller; }

  /// Does a task, as exec/tasks.hpp describes them, on the call's device.
  template <class Task>
  auto run(const Task& task) const {
    if (device_.is_cuda()) return task.on_cuda(queue());
    simd::current_target();  // A wrong choice of kernels must throw here, before any thread starts.
    return task.on_cpu();
  }

 private:
  cuda::Queue queue() const { return {device_.index, execution_.cuda_stream}; }
  /// The first tensor fixes the device, and all others must be on it.
  void require_device(std::string_view name, const Tensor& tensor);

  const Execution& execution_;
  Device device_;
  /// The argument that fixed the device.
  std::string device_argument_;
  Interruptible interruptible_;
};

bool is_aligned(const Tensor& tensor);

}  // namespace samebits::detail
