#pragma once

// Dropout's gradient and masks. The dropouts themselves are in random.hpp and tfjs.hpp.

#include <cstdint>
#include <optional>

#include "samebits/tensor.hpp"

namespace samebits {

struct DropoutBackwardOptions {
  std::optional<Shape> noise_shape{};
  Tensor out{};
  Execution execution{};
};

/// The gradient of dropout, from its packed mask.
SAMEBITS_API Tensor dropout_backward(const Tensor& dy, const Tensor& mask, double p,
                                     const DropoutBackwardOptions& options = {});

/// A packed mask as a bool tensor. `shape` is that of the noise.
SAMEBITS_API Tensor unpack_mask(const Tensor& mask, const Shape& shape,
                                const Execution& execution = {});

}  // namespace samebits
