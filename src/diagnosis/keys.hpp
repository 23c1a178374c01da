#pragma once

// The scan of a generator that reaches any seed and offset at the same cost.

#include "diagnosis/searcher.hpp"

namespace samebits::detail::diagnosis {

/// The pairs of a seed and an offset to try, where one of the two ranges has a single member.
struct Keys {
  Range seeds;
  Range offsets;

  bool varies_seed() const { return seeds.count > 1; }
  uint64_t count() const { return seeds.count * offsets.count; }
  uint64_t seed(uint64_t i) const { return seeds.first + (varies_seed() ? i * seeds.step : 0); }
  uint64_t offset(uint64_t i) const {
    return offsets.first + (varies_seed() ? 0 : i * offsets.step);
  }
};

/// Calls scan(keys, begin, end) on several threads, for runs of keys that cover each seed at each
/// offset. The longer range is the one that varies, so that it can go through the vector lanes.
void scan_keys(const ScanContext& context, const Range& seeds, const Range& offsets,
               uint64_t between_pauses, FunctionRef<void(const Keys&, uint64_t, uint64_t)> scan);

}  // namespace samebits::detail::diagnosis
