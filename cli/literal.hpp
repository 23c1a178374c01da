#pragma once

// Numbers, lists and slices as they are typed in an argument.

#include <string_view>

#include "core/printed.hpp"

namespace samebits::cli {

using detail::Notation;

/// Numbers between commas or spaces, in any nesting of brackets, as int64, uint64 or float64.
/// Notation::Reals always gives float64, so that "-0" and an integer of any size keep their values.
Tensor parse_literal(std::string_view text, Notation notation);

/// Throws if a comma may mark thousands, as in 1,000.
void check_no_thousands(std::string_view text);

/// Whether the text is a literal in any notation.
bool is_literal(std::string_view text);

/// Reads slices such as "2:4,:,100:".
Region parse_region(std::string_view text);

}  // namespace samebits::cli
