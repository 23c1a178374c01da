#include "families/triton/cpu/kernels.hpp"
#include "samebits/samebits.h"
#include "support.hpp"

namespace samebits::test {
namespace {

TEST(SqrtUnit, IsNearTheRootAndDiffersFromItFor17PercentOfInputs) {
  int differing = 0;
  int tried = 0;
  for (int32_t bits = 0x3F800000; bits < 0x40800000; bits += 61, ++tried) {
    const auto x = detail::bit_cast<float>(bits);
    const int ulps =
        detail::bit_cast<int32_t>(detail::sqrt_unit(x)) - detail::bit_cast<int32_t>(std::sqrt(x));
    ASSERT_LE(std::abs(ulps), 1) << x;
    differing += std::abs(ulps);
  }
  EXPECT_NEAR(static_cast<double>(differing) / tried, 0.17, 0.01);
}

/// Compares the vector square roots with the scalar one, from the float `first` up to `end`.
void expect_equal_roots(float first, float end, uint32_t step) {
  using Tile = std::array<float, detail::simd::kTile>;
  for (auto bits = detail::bit_cast<uint32_t>(first); bits < detail::bit_cast<uint32_t>(end);) {
    Tile x{};
    Tile definition{};
    Tile ours{};
    for (float& value : x) value = detail::bit_cast<float>(std::exchange(bits, bits + step));
    detail::triton::scalar_kernels().roots(x.data(), x.size(), definition.data());
    for (const auto target : vector_targets()) {
      detail::triton::kernels(target).roots(x.data(), x.size(), ours.data());
      ASSERT_EQ(ours, definition) << name_of(target) << " from " << x[0];
    }
  }
}

TEST(SqrtUnit, VectorsEqualTheDefinitionOnASample) {
  expect_equal_roots(0x1p-126F, 0x1p126F, 4001);
}

// Run it with --gtest_also_run_disabled_tests. The range has every square of a normal's radius.
TEST(SqrtUnit, DISABLED_VectorsEqualTheDefinitionEverywhere) {
  expect_equal_roots(0x1p-24F, 64, 1);
}

TEST(Triton, CTakesARangeOrOffsetsAndGivesFourResults) {
  const int64_t size = 2;
  const auto vector_of = [&](void* data, int32_t dtype) {
    return samebits_tensor{data, dtype, 1, &size, nullptr, SAMEBITS_CPU, 0, nullptr};
  };
  std::array<std::array<uint32_t, 2>, 4> words{};
  std::array<samebits_tensor, 4> out{};
  for (size_t i = 0; i < out.size(); ++i) out[i] = vector_of(words[i].data(), SAMEBITS_UINT32);
  // Random123's known answer for a key and a counter of zeros.
  const std::array<uint32_t, 4> zeros = {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8};
  ASSERT_EQ(samebits_triton_randint4x(0, nullptr, -1, out.data()), SAMEBITS_OK);
  for (size_t i = 0; i < out.size(); ++i) EXPECT_EQ(words[i][1], zeros[i]);

  std::array<int16_t, 2> numbers = {0, 5};
  const samebits_tensor offsets = vector_of(numbers.data(), SAMEBITS_INT16);
  ASSERT_EQ(samebits_triton_randint(0, &offsets, 0, &out[3]), SAMEBITS_OK);
  EXPECT_EQ(words[3][0], zeros[0]);

  EXPECT_EQ(samebits_triton_randint(0, &offsets, 3, out.data()), SAMEBITS_VALUE_ERROR);
  EXPECT_STREQ(samebits_last_error(),
               "triton.randint: start must be 0 unless offsets is NULL, got 3");
  EXPECT_EQ(samebits_triton_rand4x(0, &offsets, 0, out.data()), SAMEBITS_TYPE_ERROR);
  EXPECT_EQ(samebits_triton_rand4x(0, &offsets, 0, nullptr), SAMEBITS_VALUE_ERROR);
  EXPECT_EQ(samebits_triton_rand(0, nullptr, 0, nullptr), SAMEBITS_VALUE_ERROR);
}

TEST(Triton, FourResultsNeedFourOuts) {
  const Tensor one = Tensor::empty({3}, DType::Float32);
  EXPECT_TRUE(fails(
      [&] { samebits::triton::rand4x(0, samebits::triton::OffsetRange{{3}}, {.out = {one}}); },
      ErrorKind::Value, {"triton.rand4x: out must have 4 tensors, got 1"}));
}

}  // namespace
}  // namespace samebits::test
