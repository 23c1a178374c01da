#pragma once

// The 32-bit words that engines give.

#include "core/portable.hpp"

namespace samebits::detail {

SAMEBITS_HD uint32_t low_word(uint64_t x) { return static_cast<uint32_t>(x); }
SAMEBITS_HD uint32_t high_word(uint64_t x) { return static_cast<uint32_t>(x >> 32); }

/// The first word in [low, high) that passes a test which never turns false again, or high.
template <class Test>
int64_t first_word(const Test& test, int64_t low = 0, int64_t high = int64_t{1} << 32) {
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (test(static_cast<uint32_t>(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace samebits::detail
