#include <algorithm>
#include <numeric>
#include <vector>

#include "core/threads.hpp"
#include "cpu/backend.hpp"

namespace samebits::detail {

void CpuBackend::permute(const PermutationPlan& plan, const Tensor& keys, const Tensor& entries,
                         const Tensor& out) const {
  auto* sorted = static_cast<SortEntry*>(entries.data());
  const int key_size = item_size(keys.dtype());
  const auto rank_at = [&](int64_t i) {
    return plan.rank_of(load_encoded(static_cast<uint8_t*>(keys.data()) + i * key_size, key_size));
  };

  // The keys are uniform, so their top bits deal them into bins of about 32, which sort quickly.
  int bin_bits = 0;
  while (bin_bits < std::min(plan.bits, 20) && plan.count >> bin_bits > 32) ++bin_bits;
  const auto bin_of = [&](uint64_t rank) {
    return bin_bits == 0 ? 0 : rank >> (plan.bits - bin_bits);
  };
  const int64_t bins = int64_t{1} << bin_bits;
  std::vector<int64_t> ends(bins);
  for (int64_t i = 0; i < plan.count; ++i) ++ends[bin_of(rank_at(i))];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), int64_t{0});
  for (int64_t i = 0; i < plan.count; ++i) sorted[ends[bin_of(rank_at(i))]++] = {rank_at(i), i};
  parallel_for(bins, 256, [&](int64_t begin, int64_t end) {
    for (int64_t bin = begin; bin < end; ++bin) {
      std::sort(sorted + (bin == 0 ? 0 : ends[bin - 1]), sorted + ends[bin]);
    }
  });

  // A run of ties starts no later than its last element, so each position is final when read.
  const Elements results = Elements::of(out);
  const int size = item_size(out.dtype());
  for (int64_t i = 0; i < plan.count; ++i) {
    shuffle_ties(plan, sorted, i);
    store_encoded(results.at(i), encode_integer(sorted[i].position, out.dtype()), size);
  }
}

}  // namespace samebits::detail
