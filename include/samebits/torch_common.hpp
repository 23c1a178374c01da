#pragma once

// The arguments and results that PyTorch's random functions have on every device.

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "samebits/stream.hpp"
#include "samebits/tensor.hpp"

namespace samebits {

/// A number, or a float tensor that broadcasts to the whole shape. Rank 0 counts as a number.
struct Operand {
  Operand(double value) : number(value) {}
  Operand(Tensor value) : tensor(std::move(value)) {}

  double number = 0;
  Tensor tensor;
};

struct DropoutResult {
  Tensor y;
  /// The packed mask, a uint8 vector. Draw i, in row-major order, is bit i % 8 of byte i / 8, and 1
  /// means kept. Zeros pad it to a multiple of 16 bytes.
  Tensor mask;
};

}  // namespace samebits

#include "samebits/generated/torch_common.hpp"
