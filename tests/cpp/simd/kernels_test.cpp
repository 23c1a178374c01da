#include "simd/kernels.hpp"

#include <atomic>

#include "core/threads.hpp"
#include "support.hpp"

namespace samebits::detail::simd {
namespace {

/// Compares the vector function units and log with the scalar ones, on every step-th float from the
/// smallest argument that a word can give to the largest. Returns how many tiles differ.
int64_t differing_tiles(const Kernels& vector, uint32_t step) {
  std::atomic<int64_t> differing{0};
  const auto sweep = [&](float low, float high, const auto& compute) {
    const auto first = bit_cast<uint32_t>(low);
    const auto last = bit_cast<uint32_t>(high);
    parallel_for((last - first) / step / kTile + 2, 64, [&](int64_t begin, int64_t end) {
      for (int64_t tile = begin; tile < end; ++tile) {
        float in[kTile];
        for (int i = 0; i < kTile; ++i) {
          in[i] = bit_cast<float>(
              static_cast<uint32_t>(std::min<int64_t>(first + (tile * kTile + i) * step, last)));
        }
        std::array<float, 3 * kTile> ours{};
        std::array<float, 3 * kTile> definition{};
        compute(vector, in, ours.data());
        compute(scalar_kernels(), in, definition.data());
        using Bits = std::array<uint32_t, 3 * kTile>;
        if (detail::bit_cast<Bits>(ours) != detail::bit_cast<Bits>(definition)) ++differing;
      }
    });
  };
  sweep(0x1p-33F, 1, [](const Kernels& k, const float* in, float* out) { k.logs(in, kTile, out); });
  sweep(0x1p-33F, 1, [](const Kernels& k, const float* in, float* out) {
    k.log2s(in, kTile, out);
    k.reciprocals(in, kTile, out + kTile);
  });
  for (const float sign : {1.0F, -1.0F}) {
    sweep(sign * 0, sign * INFINITY,
          [](const Kernels& k, const float* in, float* out) { k.exp2s(in, kTile, out); });
  }
  sweep(0x1.921fb6p-31F, 0x1.921fb6p2F, [](const Kernels& k, const float* in, float* out) {
    k.sines_cosines(in, kTile, out, out + kTile);
    k.sines_cosines(in, kTile, out + 2 * kTile, nullptr);
  });
  return differing;
}

TEST(Kernels, UnitsEqualTheDefinitionOnASample) {
  for (const Target target : test::vector_targets())
    EXPECT_EQ(differing_tiles(kernels(target), 251), 0) << name_of(target);
}

// Run it with --gtest_also_run_disabled_tests.
TEST(Kernels, DISABLED_UnitsEqualTheDefinitionEverywhere) {
  for (const Target target : test::vector_targets())
    EXPECT_EQ(differing_tiles(kernels(target), 1), 0) << name_of(target);
}

TEST(Dispatch, TheForcedTableIsTheOneThatRuns) {
  for (const Target target : available_targets()) {
    set_cpu_target(name_of(target));
    EXPECT_EQ(&kernels(), &kernels(target));
    EXPECT_EQ(&kernels() == &scalar_kernels(), target == Target::Scalar);
    EXPECT_EQ(cpu_target(), name_of(target));
  }
  set_cpu_target("auto");
  const char* forced = std::getenv("SAMEBITS_CPU_TARGET");
  EXPECT_EQ(cpu_target(), forced != nullptr ? forced : cpu_targets().front());
}

TEST(Dispatch, ACpuWithVectorsUsesThem) {
#if defined(__x86_64__)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  EXPECT_EQ(cpu_targets().front(), avx512 ? "avx512" : avx2 ? "avx2" : "scalar");
#elif defined(__aarch64__)
  EXPECT_EQ(cpu_targets().front(), "neon");
#endif
}

TEST(Dispatch, EveryTargetAndThreadCountGivesTheSameBits) {
  set_cpu_target("scalar");
  set_num_threads(1);
  const std::vector<test::Result> expected = test::run_scenarios();
  test::for_each_target([&] {
    for (const int threads : {1, 2, 7}) {
      set_num_threads(threads);
      EXPECT_TRUE(test::same_results(test::run_scenarios(), expected)) << threads << " threads";
    }
  });
  set_num_threads(0);
}

}  // namespace
}  // namespace samebits::detail::simd
