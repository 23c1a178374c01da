#pragma once

// The kernels of randperm. An item is a position.

#include "exec/cuda/pack.hpp"
#include "families/torch_cuda/permutation.hpp"

namespace samebits::detail::torch_cuda {

struct RankKeysKernel {
  PermutationPlan plan;
  Elements keys;
  SortEntry* entries;

  SAMEBITS_HD void operator()(int64_t i) const {
    entries[i] = {plan.rank_of(load_encoded(keys.at(i), item_size(keys.dtype))), i};
  }
};

/// One step of a bitonic sort, in the form whose every exchange ascends. That form sorts any count.
struct SortStepKernel {
  SortEntry* entries;
  /// Rows of this many are sorted, each by itself.
  int64_t count;
  /// An entry meets the one whose number differs in these bits.
  int64_t partner_bits;

  SAMEBITS_HD void operator()(int64_t item) const {
    const int64_t i = item < count ? item : item % count;
    const int64_t partner = i ^ partner_bits;
    if (partner < i || partner >= count) return;
    SortEntry* row = entries + (item - i);
    const SortEntry first = row[i];
    const SortEntry second = row[partner];
    if (!(second < first)) return;
    row[i] = second;
    row[partner] = first;
  }
};

struct ShuffleTiesKernel {
  PermutationPlan plan;
  SortEntry* entries;

  SAMEBITS_HD void operator()(int64_t i) const { shuffle_ties(plan, entries, i); }
};

struct StorePositionsKernel {
  const SortEntry* entries;
  Elements out;

  SAMEBITS_HD void operator()(int64_t i) const {
    store_encoded(out.at(i), encode_integer(entries[i].position, out.dtype), item_size(out.dtype));
  }
};

}  // namespace samebits::detail::torch_cuda
