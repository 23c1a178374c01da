#pragma once

// Dropout's gradient and masks, and TF.js's dropout. PyTorch's own dropouts are in random.hpp.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "samebits/random.hpp"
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

/// A packed mask as a bool tensor. `shape` is that of the draws.
SAMEBITS_API Tensor unpack_mask(const Tensor& mask, const Shape& shape,
                                const Execution& execution = {});

/// None (the result is not reproducible), a number, UTF-8 text or UTF-16 code units.
using TfjsSeed = std::variant<std::monostate, double, std::string, std::u16string>;

struct TfjsDropoutOptions {
  /// At x's rank, -1 stands for JavaScript's null. It and x broadcast in both directions.
  std::optional<Shape> noise_shape{};
  TfjsSeed seed{};
  Tensor out{};
  Execution execution{};
};

/// tf.dropout of TensorFlow.js, for a float32 x and a rate in [0, 1).
SAMEBITS_API Tensor tfjs_dropout(const Tensor& x, double rate,
                                 const TfjsDropoutOptions& options = {});

}  // namespace samebits
