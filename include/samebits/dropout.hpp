#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "samebits/stream.hpp"
#include "samebits/tensor.hpp"

namespace samebits {

struct DropoutOptions {
  /// Draw for a tensor of this shape, and broadcast it to x. At equal rank, -1 takes x's size.
  std::optional<Shape> noise_shape{};
  /// With `region`: x is that part of a tensor of this shape.
  std::optional<Shape> global_shape{};
  Region region{};
  /// How the GPU held the tensor, as Tensor.dim_order() and Tensor.storage_offset() give it. Both
  /// change PyTorch's mask. The layout of x itself does not.
  std::optional<Shape> dim_order{};
  int64_t storage_offset = 0;
  /// Where y goes. It may be x.
  Tensor out{};
  Execution execution{};
};

struct DropoutResult {
  Tensor y;
  /// uint8. Draw i, in row-major order, is bit i % 8 of byte i / 8, and 1 means kept. Zeros pad it
  /// to a multiple of 16 bytes.
  Tensor mask;
};

/// Out-of-place torch.nn.functional.dropout on the stream's GPU. p is the probability of dropping.
/// The stream's offset must be a multiple of 4.
SAMEBITS_API DropoutResult dropout(const Tensor& x, double p, const Stream& stream,
                                   const DropoutOptions& options = {});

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
