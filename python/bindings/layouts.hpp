#pragma once

// PyTorch's numbers can follow a tensor's strides and storage offset, and ours are those of a
// row-major tensor. Where the two differ for a PyTorch tensor, the call must say which it means.

#include "arrays.hpp"

namespace samebits::python {

struct StreamRules {
  std::string_view torch_version;
  /// The kind of machine, on the CPU's stream.
  std::optional<std::string_view> cpu;
};

/// The arguments of a random function that bear on layouts, under their own names. A number may be
/// a tensor of one element, as it is in a call by name.
struct LayoutArguments {
  std::optional<Shape> shape{};
  Tensor x{};
  Tensor weights{};
  Operand mean = 0.0;
  Operand std = 0.0;
  Operand p = 0.0;
  Operand num_samples = 1.0;
  bool replacement = false;
  std::optional<Shape> noise_shape{};
  std::optional<Shape> global_shape{};
  std::optional<Shape> dim_order{};
  std::optional<int64_t> storage_offset{};
  Tensor out{};
};

/// Throws if a layout that the call leaves unsaid would change PyTorch's result. `function` is the
/// name of the typed function. Other wrong arguments are left for the operator to refuse.
void check_layouts(const Arrays& arrays, std::string_view function, const StreamRules& rules,
                   const LayoutArguments& given);

}  // namespace samebits::python
