#include <Random123/philox.h>

#include <random>

#include "engines/philox.hpp"
#include "engines/uniform.hpp"
#include "streams/tfjs/dropout.hpp"
#include "streams/torch_cuda/layout.hpp"
#include "support.hpp"

namespace samebits::detail {
namespace {

using Block = std::array<uint32_t, 4>;

Block block_of(const Words& w) { return {w.w0, w.w1, w.w2, w.w3}; }

TEST(Philox, AgreesWithRandom123) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10'000; ++i) {
    const uint64_t seed = random();
    const uint64_t thread = random();
    const uint64_t block = random();
    const philox4x32_ctr_t counter{
        {low_word(block), high_word(block), low_word(thread), high_word(thread)}};
    const philox4x32_key_t key{{low_word(seed), high_word(seed)}};
    const philox4x32_ctr_t theirs = philox4x32(counter, key);
    ASSERT_EQ(block_of(philox(seed, thread, block)),
              (Block{theirs[0], theirs[1], theirs[2], theirs[3]}));
  }
}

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

Block state_of(const Alea& a) { return {a.x0, a.x1, a.x2, a.carry}; }

// The states are those of seedrandom 3.0.5.
TEST(KnownAnswers, AleaJumpsToWhereJavaScriptSteps) {
  EXPECT_EQ(state_of(seed_alea(u"")), (Block{4061465487, 998582810, 0, 1}));
  EXPECT_EQ(seed_alea(u"42").next(), 2941466319);
  const AleaJump million(1'000'000);
  EXPECT_EQ(state_of(million.from(seed_alea(u""))),
            (Block{2772111854, 1865623366, 3860716591, 1859465}));
  EXPECT_EQ(state_of(million.from(seed_alea(u"0"))),
            (Block{3120214811, 2998163997, 2125162109, 769191}));
  EXPECT_EQ(state_of(million.from(seed_alea(u"42"))),
            (Block{225992338, 2564208316, 3323195867, 1534192}));
}

TEST(Alea, AJumpEqualsItsSteps) {
  const Alea start = seed_alea(u"jump");
  Alea stepped = start;
  for (int64_t steps = 0; steps < 5000; ++steps, stepped.next()) {
    ASSERT_EQ(state_of(AleaJump(steps).from(start)), state_of(stepped)) << steps;
  }
}

TEST(Alea, NumbersPrintAsInJavaScript) {
  const std::pair<double, const char*> cases[] = {{0x1p63, "9223372036854776000"},
                                                  {12.5, "12.5"},
                                                  {1e-6, "0.000001"},
                                                  {1.5e-7, "1.5e-7"},
                                                  {-0.0, "0"},
                                                  {1e20, "100000000000000000000"},
                                                  {1e21, "1e+21"},
                                                  {-0.25, "-0.25"},
                                                  {5e-324, "5e-324"}};
  for (const auto& [number, text] : cases) EXPECT_EQ(javascript_text(number), text);
}

}  // namespace
}  // namespace samebits::detail
