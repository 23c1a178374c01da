// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

// Include samebits/tfjs.hpp, which has the types that this needs.

namespace samebits {

struct TfjsDropoutOptions {
  /// The shape of the noise. It and x broadcast both ways. -1 is null.
  std::optional<Shape> noise_shape{};
  /// A number or a string. Without one, the result is not reproducible.
  TfjsSeed seed{};
  /// Where the result goes. It may be x.
  Tensor out{};
  Execution execution{};
};

/// tf.dropout of TensorFlow.js.
///   x: A float32 tensor of any shape.
///   rate: The probability of dropping, in [0, 1).
SAMEBITS_API Tensor tfjs_dropout(const Tensor& x, double rate,
                                 const TfjsDropoutOptions& options = {});

}  // namespace samebits
