#pragma once

#include <cstdint>

#include "core/function_ref.hpp"

namespace samebits::detail {

/// Calls body(begin, end) on ranges that cover 0 to count, under the default float environment.
/// Ranges begin at multiples of `grain`, and work below two grains wakes no thread. The body must
/// not throw. An Interruptible can end it early, with an exception.
void parallel_for(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body);

}  // namespace samebits::detail
