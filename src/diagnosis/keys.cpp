#include "diagnosis/keys.hpp"

#include <algorithm>

#include "core/threads.hpp"
#include "simd/kernels.hpp"

namespace samebits::detail::diagnosis {

void scan_keys(const ScanContext& context, const Range& seeds, const Range& offsets,
               uint64_t between_pauses, FunctionRef<void(const Keys&, uint64_t, uint64_t)> scan) {
  for (uint64_t i = 0; i < std::min(seeds.count, offsets.count); ++i) {
    const Keys keys = seeds.count > offsets.count ? Keys{seeds, {offsets.first + i * offsets.step}}
                                                  : Keys{{seeds.first + i * seeds.step}, offsets};
    for (uint64_t done = 0; done < keys.count();) {
      const uint64_t count = std::min(between_pauses, keys.count() - done);
      parallel_for(static_cast<int64_t>(count), 32 * simd::kTile,
                   [&](int64_t begin, int64_t end) { scan(keys, done + begin, done + end); });
      done += count;
      context.pause(count);
    }
  }
}

}  // namespace samebits::detail::diagnosis
