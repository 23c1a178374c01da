#pragma once

#include <mutex>

namespace samebits::detail {

/// The lock for the state of every generator. It is held only to read or write that state, and no
/// forked child inherits it locked.
std::mutex& generator_mutex();

}  // namespace samebits::detail
