#include "families/torch_cuda/layout.hpp"

#include <random>

#include "families/torch_cuda/curand.hpp"
#include "support.hpp"

namespace samebits::detail::torch_cuda {
namespace {

TEST(Uniform, TheThresholdIsTheFirstWordThatIsNotBelow) {
  std::mt19937_64 random(3);
  std::vector<double> probabilities = {0, 1, 0x1p-33, 0x1p-32, 0.5, 1 - 0x1p-24, 1 - 0x1p-53};
  while (probabilities.size() < 20'000)
    probabilities.push_back(static_cast<double>(random() >> (11 + random() % 30)) * 0x1p-53);
  for (const double p : probabilities) {
    const uint32_t threshold = word_threshold(p);
    ASSERT_GE(uniform32(threshold), p);
    ASSERT_TRUE(threshold == 0 || uniform32(threshold - 1) < p) << p;
  }
  EXPECT_EQ(word_threshold(1), 0xFFFFFF80);
}

TEST(FillLayout, SplitsAboveTwoGibibytes) {
  constexpr int64_t kA100 = 108 * 2048;
  EXPECT_EQ(FillLayout(1 << 29, largest_piece(4), kA100, 4, 4).increment(), 2428);
  const FillLayout layout((1 << 29) + 1, largest_piece(4), kA100, 4, 4);
  EXPECT_EQ(layout.increment(), 4860);
  EXPECT_EQ(layout.piece((1 << 28) - 1).skip, 2428);
  EXPECT_EQ(layout.piece(1 << 28).skip, 3644);
  EXPECT_EQ(layout.piece(1 << 28).size, (1 << 28) + 1);
}

TEST(FillLayout, ReachesTheLargestCount) {
  for (const int size : {1, 2, 4, 8}) {
    const FillLayout layout(INT64_MAX, largest_piece(size), 256, 2, 2);
    const Piece last = layout.piece(INT64_MAX - 1);
    EXPECT_EQ(last.end(), INT64_MAX);
    EXPECT_EQ(last.skip + launch_increment(last.size, 256, 2), layout.increment());
  }
}

}  // namespace
}  // namespace samebits::detail::torch_cuda
