#pragma once

#include <string_view>

#include "samebits/tensor.hpp"

namespace samebits::cli {

enum class LiteralKind {
  Numbers,
  Reals,  ///< Always float64, so that "-0" and an integer of any size keep their values.
  Sizes,  ///< "0x4" is [0, 4], not 4. "none" and "null" are -1.
};

/// Numbers between commas or spaces, in any nesting of brackets, as int64, uint64 or float64. A
/// lone number has rank 0.
Tensor parse_literal(std::string_view text, LiteralKind kind);

/// Throws for what follows a comma in a number such as 1,000.
void check_not_thousands(std::string_view token);

/// Whether it is a literal of any kind.
bool is_literal(std::string_view text);

/// For example "2:4,:,100:".
Region parse_region(std::string_view text);

}  // namespace samebits::cli
