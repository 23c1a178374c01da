#include "families/triton/search/scan.hpp"

#include "diagnosis/keys.hpp"
#include "diagnosis/window.hpp"
#include "exec/cpu/blocks.hpp"
#include "families/triton/cpu/kernels.hpp"

namespace samebits::detail::triton {
namespace {

using namespace diagnosis;

Distribution distribution_of(Function function) {
  return function == Function::Randn ? Distribution::Normal : Distribution::Uniform;
}

/// One thread's part of a scan. It tries the first element on a tile of keys at once.
class Scanner {
 public:
  Scanner(Origin origin, const ScanContext& context, const Keys& keys)
      : origin_(origin), context_(context), keys_(keys) {}

  void scan_tile(uint64_t begin, int count) {
    const int padded = simd::padded(count);
    const uint64_t offsets_a_block = origin_ == Origin::Inductor ? 4 : 1;
    const bool by_seed = keys_.varies_seed();
    kernels_.count_from(keys_.seed(begin), by_seed ? keys_.seeds.step : 0, padded, seeds_);
    kernels_.count_from(keys_.offset(begin) / offsets_a_block,
                        by_seed ? 0 : keys_.offsets.step / offsets_a_block, padded, blocks_);
    if (origin_ == Origin::Kernel) return try_first_elements(seeds_, blocks_, begin, count, 0);
    for (int draw = 0; draw < draws_tried(origin_); ++draw) {
      // This is TritonKey::of without its remainder, which changes one draw in 2^64.
      kernels_.words_by_seed(seeds_, blocks_, draw, padded, drawn_seeds_.high, drawn_seeds_.low);
      for (int i = 0; i < padded; ++i) drawn_seeds_.high[i] ^= 1U << 31;
      try_first_elements(drawn_seeds_, zeros_, begin, count, draw);
    }
  }

 private:
  void try_first_elements(const SplitTile& seeds, const SplitTile& counters, uint64_t begin,
                          int count, int draw) const {
    simd::WordTile words;
    alignas(64) float values[simd::kTile];
    kernels_.words_by_seed(seeds, counters, 0, simd::padded(count), words.word[0], words.word[1]);
    for (const Function function : context_.functions) {
      kernels_.from_words(distribution_of(function), words.word[0], words.word[1],
                          simd::padded(count), values);
      window_.for_each_inside(simd::kernels(), values, count, [&](int i) {
        const Candidate candidate{function, keys_.seed(begin + i), keys_.offset(begin + i), draw};
        if (head_fits(candidate)) context_.found(candidate);
      });
    }
  }

  bool head_fits(const Candidate& candidate) const {
    const Observed& observed = context_.observed;
    const TritonKey key = TritonKey::of(origin_, candidate);
    for (int i = observed.head() - 1; i >= 0; --i) {
      const uint32_t bits =
          value_of(distribution_of(candidate.function), philox(key.seed, 0, key.start + i), 0);
      if (!observed.is_near(i, round_to(observed.dtype(), bit_cast<float>(bits)))) return false;
    }
    return true;
  }

  SplitTile seeds_;
  SplitTile blocks_;
  SplitTile drawn_seeds_;
  SplitTile zeros_;
  Origin origin_;
  const ScanContext& context_;
  const Keys& keys_;
  const Kernels& kernels_ = kernels();
  Window window_ = Window::around(context_.observed, 0);
};

}  // namespace

void scan_origin(Origin origin, const ScanContext& context, const Range& seeds,
                 const Range& offsets) {
  const uint64_t between_pauses = (1 << 22) / draws_tried(origin);
  scan_keys(
      context, seeds, offsets, between_pauses, [&](const Keys& keys, uint64_t begin, uint64_t end) {
        Scanner scanner(origin, context, keys);
        cpu::for_each_block(begin, end, simd::kTile,
                            [&](int64_t first, int count) { scanner.scan_tile(first, count); });
      });
}

}  // namespace samebits::detail::triton
