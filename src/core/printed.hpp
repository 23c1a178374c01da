#pragma once

// Reads a tensor as programs print it, and as people and spreadsheets save it.

#include <optional>
#include <string_view>

#include "samebits/tensor.hpp"

namespace samebits::detail {

struct Printed {
  /// int64 if all are written as integers that fit, and else float64.
  Tensor numbers;
  /// The digits after the point to which all can be trusted. Programs drop zeros at the end, so
  /// it goes by the longest.
  int decimals = 0;
  /// If the text names one, as in "dtype=torch.float16".
  std::optional<DType> dtype{};
  /// Whether "..." stands for some. The numbers are then those before it, as a vector.
  bool is_cut = false;
};

/// Numbers between spaces, commas or semicolons, in brackets or else with a row on each line. It
/// throws for anything that is ambiguous, and names the line.
Printed read_printed(std::string_view text);

}  // namespace samebits::detail
