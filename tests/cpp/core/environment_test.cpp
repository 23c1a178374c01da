#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <thread>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "support.hpp"

namespace samebits::test {
namespace {

/// The control register, without its sticky status flags.
uint64_t float_control() {
#ifdef __x86_64__
  return _mm_getcsr() & ~0x3FU;
#else
  uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control;
#endif
}

void flush_subnormals() {
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#else
  asm volatile("msr fpcr, %0" : : "r"(float_control() | 1U << 24));
#endif
}

TEST(Environment, RoundingModesAndFlushToZeroChangeNothing) {
  const std::vector<Result> expected = run_scenarios();
  for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::vector<Result> actual;
    // A new thread gets new OpenMP workers, which inherit its setting.
    std::thread([&] {
      std::fesetround(mode);
      flush_subnormals();
      const uint64_t before = float_control();
      actual = run_scenarios();
      EXPECT_TRUE(fails([] { normal({1}, {}, {.std = -1}); }, ErrorKind::Value, {"std"}));
      EXPECT_EQ(float_control(), before);
      EXPECT_EQ(std::fegetround(), mode);
    }).join();
    EXPECT_TRUE(same_results(actual, expected)) << mode;
  }
}

template <class F>
void on_eight_threads(const F& body) {
  std::vector<std::thread> threads(8);
  for (size_t i = 0; i < threads.size(); ++i) threads[i] = std::thread(body, i);
  for (std::thread& thread : threads) thread.join();
}

TEST(Environment, EightCallersAtOnceGetTheSameBits) {
  const std::vector<Result> expected = run_scenarios();
  on_eight_threads(
      [&](size_t /*thread*/) { EXPECT_TRUE(same_results(run_scenarios(), expected)); });
}

TEST(Environment, AForkedChildGetsTheSameBits) {
  set_num_threads(2);
  const std::vector<Result> expected = run_scenarios();
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(num_threads() == 1 && same_results(run_scenarios(), expected) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  set_num_threads(0);
}

TEST(Environment, ASharedGeneratorHandsOutEachOffsetOnce) {
  constexpr size_t kCalls = 2000;
  Generator generator({.seed = 5});
  std::vector<double> drawn(8 * kCalls);
  on_eight_threads([&](size_t thread) {
    for (size_t i = 0; i < kCalls; ++i)
      drawn[thread * kCalls + i] = value_at(generator.uniform({1}, {.dtype = DType::Float64}), 0);
  });
  std::vector<double> expected(drawn.size());
  for (size_t i = 0; i < expected.size(); ++i)
    expected[i] = value_at(uniform({1}, {5, 4 * i}, {.dtype = DType::Float64}), 0);
  std::sort(drawn.begin(), drawn.end());
  std::sort(expected.begin(), expected.end());
  EXPECT_EQ(drawn, expected);
  EXPECT_EQ(generator.offset(), 4 * drawn.size());
}

}  // namespace
}  // namespace samebits::test
