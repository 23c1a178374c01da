#pragma once

#include <vector>

#include "arguments.hpp"
#include "streams/releases.hpp"

namespace samebits::python {

void import_numpy();

/// How a PyTorch tensor lies in memory.
struct TorchLayout {
  /// In elements: its own, and those of torch.empty_like() of it.
  Shape strides;
  Shape dense_strides;
  int64_t storage_offset;
};

/// The arrays of one call. It keeps them alive, and gives results in the caller's framework.
/// NumPy's arrays are read here; samebits._interop turns all others into those, or into DLPack.
class Arrays {
 public:
  explicit Arrays(std::string_view function) : function_(function) {}

  Argument argument(std::string_view name, nb::handle value) const {
    return {function_, name, value};
  }

  DType dtype(const Argument& argument);
  /// Lists go to the device of the arrays so far. This looks ahead to arrays that come after one.
  void look_ahead(nb::handle first, const Argument& later);
  /// The same for any of these, and for the items of those that are lists of arrays.
  void look_among(nb::handle arguments);
  /// `port` says what lists, and arrays of other dtypes, become.
  Tensor input(const Argument& argument, const ops::Port& port, DType result = DType::Float32);
  Operand operand(const Argument& argument, const ops::Port& port, DType result);
  /// The `result` for inputs that promote.
  DType promoted_lists(nb::handle inputs) const;
  /// A number or an array of one, toward zero.
  int64_t truncated(const Argument& argument);
  /// As in NumPy, an integer in a region drops its axis. The operator gets the tensors of `parts`
  /// with that axis, and result() takes it out again.
  Region region(const Argument& argument, const Shape& whole,
                std::initializer_list<Tensor*> parts = {});
  /// Undefined for None.
  Tensor output(const Argument& argument);
  /// For the arrays so far.
  Execution execution();
  Device device() const { return device_; }
  void* cuda_stream() const { return cuda_stream_; }
  std::string_view function() const { return function_; }

  /// Whether any array or dtype so far was PyTorch's.
  bool has_torch() const { return torch_; }
  /// The release of PyTorch, if has_torch().
  std::optional<detail::TorchRelease> installed_release() const;
  /// Of the argument with this name, if that is a PyTorch tensor.
  std::optional<TorchLayout> torch_layout(std::string_view name) const;
  /// Bit i says that the region has an integer for axis i, which the caller's tensors lack.
  uint32_t indexed_axes() const { return indexed_axes_; }

  /// `out` itself, unless it is None. Only the first result can be a region.
  nb::object result(const Tensor& tensor, nb::handle out = nb::none());

 private:
  struct Imported {
    Tensor tensor;
    bool literal = false;
  };
  Imported import(const Argument& argument, bool writable);
  Tensor allocate_on_device(const Shape& shape, DType dtype);

  std::string_view function_;
  std::vector<nb::object> held_;
  bool torch_ = false;
  std::vector<std::pair<std::string, nb::object>> torch_tensors_;
  uint32_t indexed_axes_ = 0;
  /// Whether some array's owner does not follow our stream, and so must get finished results.
  bool must_wait_ = false;
  /// The first array on a CUDA device, its device, and the caller's current stream there.
  nb::object cuda_array_;
  Device device_;
  void* cuda_stream_ = nullptr;
};

}  // namespace samebits::python
