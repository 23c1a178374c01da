// randperm's sort. The keys are uniform, so their top bits deal them into bins that fit the cache,
// and the next bits almost sort each bin.

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "core/threads.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {
namespace {

constexpr int kMostBinBits = 11;
constexpr int kMostSlotBits = 13;
/// A bin of up to this many entries is sorted on the stack.
constexpr int64_t kSmallBin = 8192;

/// The 32 bits of a rank that follow its bin's, and below them its position.
using Entry = uint64_t;

/// The keys' ranks, each with its first bit at the top. Loops take a copy, which stays in
/// registers.
template <class Key>
class Ranks {
 public:
  Ranks(const PermutationPlan& plan, const Tensor& keys)
      : keys_(static_cast<const Key*>(keys.data())),
        scale_(uint64_t{1} << (64 - plan.bits)),
        sign_(plan.rank_of(0) * scale_) {}

  /// Without BMI2, a product costs less than a shift by a variable.
  uint64_t operator[](int64_t i) const { return (keys_[i] * scale_) ^ sign_; }

 private:
  const Key* keys_;
  uint64_t scale_;
  uint64_t sign_;
};

template <class Key>
class Sorter {
 public:
  Sorter(const PermutationPlan& plan, const Tensor& keys, const Tensor& entries)
      : plan_(plan),
        ranks_(plan, keys),
        dealt_(static_cast<Entry*>(entries.data())),
        bin_bits_(std::clamp(width(plan.count) - 11, 0, kMostBinBits)),
        starts_((size_t{1} << bin_bits_) + 1) {
    static_assert(sizeof(SortEntry) == 2 * sizeof(Entry));
  }

  void deal() {
    constexpr int64_t kShare = 1 << 16;
    const int64_t shares = std::min<int64_t>(ceil_div(plan_.count, kShare), 256);
    const int64_t length = ceil_div(plan_.count, shares);
    const int64_t bins = std::ssize(starts_) - 1;
    std::vector<uint32_t> next_slots(shares * bins);
    const auto for_each_key = [&](const auto& f) {
      parallel_for(shares, 1, [&](int64_t first, int64_t last) {
        for (int64_t share = first; share < last; ++share) {
          uint32_t* slots_of_share = next_slots.data() + share * bins;
          const Ranks ranks = ranks_;
          const int bits = bin_bits_;
          for (int64_t i = share * length, end = std::min(i + length, plan_.count); i < end; ++i) {
            const uint64_t rotated = std::rotl(ranks[i], bits);
            f(slots_of_share[low_word(rotated) & ((1U << bits) - 1)],
              (rotated & ~Entry{UINT32_MAX}) | i);
          }
        }
      });
    };
    for_each_key([](uint32_t& slot, Entry /*entry*/) { ++slot; });
    uint32_t total = 0;
    for (int64_t bin = 0; bin < bins; starts_[++bin] = total) {
      for (int64_t share = 0; share < shares; ++share)
        total += std::exchange(next_slots[share * bins + bin], total);
    }
    for_each_key([dealt = dealt_](uint32_t& slot, Entry entry) {
      // There are more bins than the processor's own prefetcher follows.
      __builtin_prefetch(dealt + slot + 8, 1);
      dealt[slot++] = entry;
    });
  }

  void sort_into(const Tensor& out) const {
    const int64_t bins = std::ssize(starts_) - 1;
    with_unsigned_type(item_size(out.dtype()), [&]<class T>(T) {
      const bool is_integer = !is_floating(out.dtype());
      parallel_for(bins, 1 + 16384 * bins / plan_.count, [&](int64_t first, int64_t last) {
        Entry small[kSmallBin];
        for (int64_t bin = first; bin < last; ++bin) {
          const int64_t start = starts_[bin];
          const int64_t size = starts_[bin + 1] - start;
          Entry* sorted = size <= kSmallBin ? small : dealt_ + plan_.count + start;
          auto* to = static_cast<T*>(out.data()) + start;
          sort_bin(dealt_ + start, size, sorted, to);
          settle_ties(sorted, size, start);
          if (is_integer) {
            for (int64_t i = 0; i < size; ++i) to[i] = static_cast<T>(low_word(sorted[i]));
          } else {
            for (int64_t i = 0; i < size; ++i)
              to[i] = static_cast<T>(encode_integer(low_word(sorted[i]), out.dtype()));
          }
        }
      });
    });
  }

 private:
  static int width(int64_t n) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(n))); }

  /// Sorts a bin, while it prefetches the next bin and the `result` that this one will go to.
  template <class T>
  static void sort_bin(const Entry* entries, int64_t size, Entry* sorted, const T* result) {
    const int bits = std::clamp(width(size) + 1, 1, kMostSlotBits);
    uint32_t slots[1 << kMostSlotBits];
    std::fill_n(slots, 1 << bits, 0);
    for (int64_t i = 0; i < size; ++i) ++slots[entries[i] >> (64 - bits)];
    std::exclusive_scan(slots, slots + (1 << bits), slots, uint32_t{0});
    for (int64_t i = 0; i < size; ++i) sorted[slots[entries[i] >> (64 - bits)]++] = entries[i];
    if (size == 0) return;
    // Most entries that are out of order need only swap with a neighbour, which takes no branch.
    Entry largest = sorted[0];
    for (int64_t i = 1; i < size; ++i) {
      __builtin_prefetch(entries + size + i);
      __builtin_prefetch(result + i, 1);
      const Entry lesser = std::min(largest, sorted[i]);
      largest = std::max(largest, sorted[i]);
      int64_t j = i - 1;
      for (; j > 0 && sorted[j - 1] > lesser; --j) sorted[j] = sorted[j - 1];
      sorted[j] = lesser;
    }
    sorted[size - 1] = largest;
  }

  /// Entries that agree in their 32 bits go by their whole ranks, and equal ranks are shuffled.
  void settle_ties(Entry* sorted, int64_t size, int64_t start) const {
    const auto whole = [&](Entry entry) {
      return SortEntry{ranks_[low_word(entry)], low_word(entry)};
    };
    // Few bins have ties, and this loop has no branch.
    uint32_t ties = 0;
    for (int64_t i = 1; i < size; ++i) ties += high_word(sorted[i - 1] ^ sorted[i]) == 0 ? 1 : 0;
    for (int64_t i = 0, end = 1; ties > 0 && i + 1 < size; i = end++) {
      while (end < size && high_word(sorted[end]) == high_word(sorted[i])) ++end;
      if (end == i + 1) continue;
      std::sort(sorted + i, sorted + end, [&](Entry a, Entry b) { return whole(a) < whole(b); });
      for (int64_t first = i, last = i; first < end; first = last) {
        while (last < end && whole(sorted[last]).rank == whole(sorted[first]).rank) ++last;
        shuffle_run(plan_, start + first, last - first,
                    [&](int64_t a, int64_t b) { std::swap(sorted[first + a], sorted[first + b]); });
      }
    }
  }

  const PermutationPlan plan_;
  Ranks<Key> ranks_;
  Entry* dealt_;
  int bin_bits_;
  std::vector<uint32_t> starts_;
};

}  // namespace

void Permute::on_cpu() const {
  const auto sort = [&]<class Key>(Key) {
    Sorter<Key> sorter(plan, keys, entries);
    sorter.deal();
    sorter.sort_into(out);
  };
  return plan.key_bits == 32 ? sort(uint32_t{}) : sort(uint64_t{});
}

}  // namespace samebits::detail::torch_cuda
