#include <Random123/philox.h>

#include <random>

#include "engines/alea.hpp"
#include "engines/philox.hpp"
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

}  // namespace
}  // namespace samebits::detail
