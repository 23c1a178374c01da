#pragma once

// What every operator does around its kernel.

#include <new>
#include <span>
#include <string_view>

#include "core/checks.hpp"
#include "core/float_environment.hpp"
#include "core/interrupts.hpp"
#include "cuda/backend.hpp"

namespace samebits::detail {

/// Runs an operator's body in the default float environment, and puts its name on any error.
template <class F>
auto guarded(std::string_view name, const F& body) {
  const DefaultFloatEnvironment environment;
  try {
    return body();
  } catch (const Error& error) {
    throw Error(error.kind(), concat(name, ": ", error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(ErrorKind::Memory, concat(name, ": out of memory"));
  }
}

/// Whether an input may be the very same elements as `out`. No other overlap ever works.
enum class InPlace { Refused, Allowed };

/// The device that a call runs on, found from its tensors, and its memory there.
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
  /// Contiguous, aligned and on the CPU, wherever the tensor is. It waits for a device.
  Tensor on_host(const Tensor& tensor) const;
  /// A CPU tensor itself, or its copy on the call's device.
  Tensor on_device(const Tensor& tensor) const;
  /// The first element of a float tensor that is not in [low, high], as "VALUE at position I". It
  /// is empty if there is none.
  std::string first_outside(const Tensor& tensor, double low, double high) const;
  /// Throws if there is one.
  void check_range(std::string_view name, const Tensor& tensor, double low, double high,
                   std::string_view requirement) const;

  const Backend& backend() const;

 private:
  void place(std::string_view name, const Tensor& tensor);

  const Execution& execution_;
  Device device_;
  /// The argument that fixed the device.
  std::string placed_by_;
  CudaBackend cuda_;
  Interruptible interruptible_;
};

bool is_aligned(const Tensor& tensor);

void check_overlap(const Tensor& out, std::string_view name, const Tensor& input, InPlace in_place);

}  // namespace samebits::detail
