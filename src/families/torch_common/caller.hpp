#pragma once

#include <optional>
#include <string_view>

#include "families/torch_common/releases.hpp"
#include "samebits/shape.hpp"

namespace samebits::detail {

/// How a PyTorch tensor lies in memory, in elements.
struct TorchLayout {
  Shape strides;
  /// The strides of torch.empty_like() of the tensor.
  Shape dense_strides;
  int64_t storage_offset;
};

/// What the Python bindings know of a call that was given PyTorch's tensors or dtypes. Its user
/// expects PyTorch's result, so the operators refuse where their defaults would give another.
struct Caller {
  /// The installed release of PyTorch, unless the call names a release.
  std::optional<TorchRelease> installed;
  bool names_storage_offset = false;
  /// Bit i says that the region has an integer for axis i, which the caller's tensors lack.
  uint32_t indexed_axes = 0;

  /// The layout of the argument with this name, if that is a PyTorch tensor.
  virtual std::optional<TorchLayout> layout_of(std::string_view name) const = 0;

 protected:
  ~Caller() = default;
};

/// The release whose rules a call follows.
inline TorchRelease release_for(const TorchRelease& named, const Caller* caller) {
  return caller != nullptr ? named.checked_against(caller->installed) : named;
}

}  // namespace samebits::detail
