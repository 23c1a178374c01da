#include "cpu/kernels.hpp"

#include <atomic>
#include <cstring>
#include <random>

#include "core/threads.hpp"
#include "support.hpp"

namespace samebits::detail::cpu {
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
  sweep(uniform32(0), 1,
        [](const Kernels& k, const float* in, float* out) { k.log32(in, kTile, out); });
  sweep(uniform32(0), 1, [](const Kernels& k, const float* in, float* out) {
    k.log2_unit(in, kTile, out);
    k.reciprocal_unit(in, kTile, out + kTile);
  });
  for (const float sign : {1.0F, -1.0F}) {
    sweep(sign * 0, sign * INFINITY,
          [](const Kernels& k, const float* in, float* out) { k.exp2_unit(in, kTile, out); });
  }
  sweep(kRadiansPerWord / 2, kRadiansPerWord * 0x1p32F,
        [](const Kernels& k, const float* in, float* out) {
          k.sine_cosine32(in, kTile, out, out + kTile);
          k.sine_cosine32(in, kTile, out + 2 * kTile, nullptr);
        });
  return differing;
}

TEST(Kernels, UnitsEqualTheDefinitionOnASample) {
  for (const Kernels* vector : vector_kernels())
    EXPECT_EQ(differing_tiles(*vector, 251), 0) << vector->name;
}

// Run it with --gtest_also_run_disabled_tests.
TEST(Kernels, DISABLED_UnitsEqualTheDefinitionEverywhere) {
  for (const Kernels* vector : vector_kernels())
    EXPECT_EQ(differing_tiles(*vector, 1), 0) << vector->name;
}

TEST(Kernels, TransformsEqualTheDefinitionOnTheRarestWords) {
  constexpr std::array<uint32_t, 16> kRare = {0x00FFFFFE, 0x00FFFFFF, 0xFFFFFE7F, 0xFFFFFE80,
                                              0,          1,          0x3FFFFFFF, 0x40000000,
                                              0x7FFFFFFF, 0x80000000, 0xC0000000, 0xFFE00000,
                                              0x001FFFFF, 0xFFFFFF7F, 0xFFFFFF80, 0xFFFFFFFF};
  const TorchRelease release(kDefaultTorchVersion);
  std::vector<AnyDistribution> transforms;
  for (const DType dtype : kFloats) {
    transforms.insert(
        transforms.end(),
        {Normal::of(release, dtype, 0, 1), Normal::of(release, dtype, -0.0, 30000),
         Uniform::of(release, dtype, 0, 1), Bernoulli::of(release, dtype, 1),
         Exponential::of(release, dtype, 3), Exponential::of(TorchRelease("2.16"), dtype, 0.3)});
    if (dtype == DType::Float64) continue;
    transforms.insert(
        transforms.end(),
        {LogNormal::of(release, dtype, -1, 40), LogNormal::of(release, dtype, NAN, INFINITY),
         Cauchy::of(release, dtype, -0.0, 1.7), Geometric::of(release, dtype, 1e-7),
         Geometric::of(release, dtype, 1e-9), Geometric::of(release, dtype, 1 - 1e-9)});
  }
  for (const uint64_t range : {uint64_t{0}, uint64_t{1}, uint64_t{3}, uint64_t{1} << 32,
                               (uint64_t{1} << 63) + 1, UINT64_MAX}) {
    for (const int lanes : {2, 4})
      transforms.emplace_back(Randint{{DType::Int64, lanes}, range, -9});
  }
  std::mt19937 random(4);
  WordTile tile;
  const auto run = [&](const Kernels& kernels, const AnyDistribution& any) {
    const Distribution& t = common_part(any);
    Tensor out = Tensor::empty({t.lanes, kTile}, t.dtype);
    LaneOutputs lanes{};
    for (int i = 0; i < t.lanes; ++i)
      lanes[i] = static_cast<uint8_t*>(out.data()) + i * out.byte_strides()[0];
    kernels.transform(any, {tile.word[0], tile.word[1], tile.word[2], tile.word[3]}, kTile, lanes);
    return out;
  };
  for (int round = 0; round < 20; ++round) {
    for (auto& words : tile.word)
      std::generate_n(words, kTile, [&] { return kRare[random() % kRare.size()]; });
    for (const Kernels* vector : vector_kernels()) {
      for (const AnyDistribution& t : transforms)
        ASSERT_TRUE(test::same_bits(run(*vector, t), run(scalar_kernels(), t)));
    }
  }
}

// Every float that a word can become, through the distributions that take one word a value.
TEST(Kernels, DISABLED_TransformsEqualTheDefinitionOnEveryUniform) {
  const TorchRelease old("2.15");
  const TorchRelease newest("2.16");
  std::atomic<int64_t> differing{0};
  for (const AnyDistribution& t : std::initializer_list<AnyDistribution>{
           Exponential::of(old, DType::Float32, 1), Exponential::of(newest, DType::Float32, 1),
           Cauchy::of(old, DType::Float32, 0, 1), Geometric::of(old, DType::Float32, 1e-6)}) {
    const auto last = bit_cast<uint32_t>(0x1.fffffep31F);
    parallel_for(last / (kTile / 2) + 1, 64, [&](int64_t begin, int64_t end) {
      for (int64_t tile = begin; tile < end; ++tile) {
        // Below 2^24 every integer is a float. Beyond, step through the floats' bit patterns.
        const int64_t first = tile * (kTile / 2);
        if (first >= 1 << 24 && first < bit_cast<uint32_t>(0x1p24F)) continue;
        alignas(64) uint32_t words[kTile];
        for (int i = 0; i < kTile; i += 2) {
          const uint32_t n = low_word(first + i / 2);
          words[i] = n < 1 << 24 ? n : static_cast<uint32_t>(bit_cast<float>(std::min(n, last)));
          words[i + 1] = ~words[i];
        }
        const auto results = [&](const Kernels& kernels) {
          std::array<uint8_t, sizeof words> out{};
          kernels.transform(t, {words, words, words, words}, kTile, {out.data()});
          return out;
        };
        const auto expected = results(scalar_kernels());
        for (const Kernels* vector : vector_kernels())
          differing += results(*vector) != expected ? 1 : 0;
      }
    });
  }
  EXPECT_EQ(differing, 0);
}

TEST(Kernels, AWordThatGivesOneMakesAPositiveZero) {
  const Distribution floats = Distribution::in(DType::Float32);
  EXPECT_EQ((Normal{floats}.value({0xFFFFFF80, 5, 0, 0}, 0)), 0);
  EXPECT_EQ((Uniform{floats, 0, 1, 1}.value({0xFFFFFF80, 0, 0, 0}, 0)), 0);
}

TEST(Dispatch, TheForcedTableIsTheOneThatRuns) {
  std::vector<const Kernels*> tables = vector_kernels();
  tables.push_back(&scalar_kernels());
  ASSERT_EQ(tables.size(), cpu_targets().size());
  for (const Kernels* table : tables) {
    set_cpu_target(table->name);
    EXPECT_EQ(&kernels(), table);
    EXPECT_EQ(cpu_target(), table->name);
  }
  set_cpu_target("auto");
  const char* forced = std::getenv("SAMEBITS_CPU_TARGET");
  EXPECT_EQ(cpu_target(), forced != nullptr ? forced : tables.front()->name);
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
}  // namespace samebits::detail::cpu
