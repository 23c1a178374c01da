#include "families/triton/cpu/kernels.hpp"

namespace samebits::detail::triton {
namespace {
namespace scalar {

void count_from(uint64_t first, uint64_t step, int count, SplitTile& out) {
  for (int i = 0; i < count; ++i) out.set(i, first + i * step);
}

void draw(const Plan& plan, const SplitTile& counters, int count, const Outputs& out) {
  for (int i = 0; i < count; ++i) {
    const Words words = philox(plan.seed, 0, counters[i]);
    for (int result = 0; result < plan.results; ++result)
      store(out[result] + 4 * i, value_of(plan.distribution, words, result));
  }
}

void words_by_seed(const SplitTile& seeds, const SplitTile& blocks, uint32_t thread, int count,
                   uint32_t* word0, uint32_t* word1) {
  for (int i = 0; i < count; ++i) {
    const Words words = philox(seeds[i], thread, blocks[i]);
    word0[i] = words.w0;
    word1[i] = words.w1;
  }
}

void from_words(Distribution distribution, const uint32_t* word0, const uint32_t* word1, int count,
                float* out) {
  for (int i = 0; i < count; ++i)
    out[i] = bit_cast<float>(value_of(distribution, {word0[i], word1[i], 0, 0}, 0));
}

void roots(const float* x, int count, float* out) { std::transform(x, x + count, out, sqrt_unit); }

}  // namespace scalar
}  // namespace

const Kernels& scalar_kernels() {
  static constexpr Kernels kKernels{
      .count_from = scalar::count_from,
      .draw = scalar::draw,
      .words_by_seed = scalar::words_by_seed,
      .from_words = scalar::from_words,
      .roots = scalar::roots,
  };
  return kKernels;
}

}  // namespace samebits::detail::triton
