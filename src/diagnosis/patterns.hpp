#pragma once

// The causes that the elements of two tensors show, whatever drew them.

#include <optional>

#include "diagnosis/pair.hpp"

namespace samebits::detail::diagnosis {

/// The same values, but for their dtype, their rounding, their shape or the order of their axes.
std::optional<Cause> same_values(const Pair& pair);
/// The same start, and then a stretch of other values.
std::optional<Cause> same_prefix(const Pair& pair);
/// One tensor begins in the middle of the other.
std::optional<Cause> shifted(const Pair& pair);

}  // namespace samebits::detail::diagnosis
