#pragma once

#include <string_view>

#include "samebits/tensor.hpp"

namespace samebits::cli {

/// "0x4" is 4 as a number, and [0, 4] as sizes. Among sizes, "none" and "null" are -1.
enum class LiteralKind { Numbers, Sizes };

/// Numbers between commas or spaces, in any nesting of brackets, as int64, uint64 or float64. A
/// lone number has rank 0.
Tensor parse_literal(std::string_view text, LiteralKind kind);

/// For example "2:4,:,100:".
Region parse_region(std::string_view text);

}  // namespace samebits::cli
