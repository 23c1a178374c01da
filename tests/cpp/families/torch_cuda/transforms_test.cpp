#include <atomic>
#include <random>

#include "core/threads.hpp"
#include "families/torch_cuda/cpu/kernels.hpp"
#include "support.hpp"

namespace samebits::detail::torch_cuda {
namespace {

using simd::kTile;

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
  simd::WordTile tile;
  const auto run = [&](const Kernels& kernels, const AnyDistribution& any) {
    const Distribution& t = as_distribution(any);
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
    for (const simd::Target target : test::vector_targets()) {
      for (const AnyDistribution& t : transforms)
        ASSERT_TRUE(test::same_bits(run(torch_cuda::kernels(target), t), run(scalar_kernels(), t)));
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
        for (const simd::Target target : test::vector_targets())
          differing += results(torch_cuda::kernels(target)) != expected ? 1 : 0;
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

}  // namespace
}  // namespace samebits::detail::torch_cuda
