#pragma once

// The tensor that a text file stands for, which depends on where it is used.

#include "formats.hpp"

namespace samebits::cli {

/// The text's numbers, in the dtype that the text names, or else as int64, uint64 or float64.
NamedTensor read_text(std::string_view text);

/// The numbers for an input that takes integers or floats. Those that are all whole count as
/// integers if float32 might round them, also if they are written as 1700000001.0 or 1.7e9.
Tensor integers_if_large(const detail::Printed& text);

/// A tensor as compare sets it against `other`. Text takes the other's dtype if all its numbers are
/// printouts of that dtype's values, and the other's shape if it is one row or column.
Tensor as_compared_with(const NamedTensor& named, const NamedTensor& other);

}  // namespace samebits::cli
