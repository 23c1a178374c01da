#pragma once

#include <cstdint>
#include <memory>

namespace samebits::detail {

/// Host memory whose contents are not set. It is never null.
std::shared_ptr<void> allocate_host(int64_t bytes);

}  // namespace samebits::detail
