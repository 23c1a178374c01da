#pragma once

// What keeps the library working in a forked child, which has only one of its parent's threads.

#include <cstdint>
#include <mutex>

namespace samebits::detail {

/// 0 unless this process came from a fork without an exec. A child's is higher than its parent's.
uint32_t fork_depth();

/// One lock for the state of every generator, which no child inherits locked. It is held only to
/// read or write that state.
std::mutex& generator_mutex();

}  // namespace samebits::detail
