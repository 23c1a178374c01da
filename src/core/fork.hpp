#pragma once

// What keeps the library working in a forked child, which has only one of its parent's threads.

#include <cstdint>

namespace samebits::detail {

/// 0 unless this process came from a fork without an exec. A child's is higher than its parent's.
uint32_t fork_depth();

}  // namespace samebits::detail
