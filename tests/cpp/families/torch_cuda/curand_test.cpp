// cuRAND's device header also runs on the host. Its names clash with Random123's.

#include <cuda_runtime.h>
#define QUALIFIERS static inline
#include <curand_kernel.h>
#include <gtest/gtest.h>

#include <random>
#include <tuple>

#include "engines/philox.hpp"
#include "families/torch_cuda/curand.hpp"

namespace samebits::detail::torch_cuda {
namespace {

TEST(Philox, AgreesWithCurandAtAnyOffset) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 10'000; ++i) {
    const Cursor cursor{random(), i % 2 == 0 ? random() : UINT64_MAX - i / 2 % 16};
    const auto thread = static_cast<int64_t>(random() >> (1 + i % 60));
    curandStatePhilox4_32_10_t state;
    curand_init(cursor.seed, thread, cursor.offset, &state);
    for (int call = 0; call < 3; ++call) {
      const uint4 theirs = curand4(&state);
      const Words ours = cursor.draw(thread, call);
      ASSERT_EQ(std::tie(ours.w0, ours.w1, ours.w2, ours.w3),
                std::tie(theirs.x, theirs.y, theirs.z, theirs.w));
      ASSERT_EQ(uniform32(theirs.x), _curand_uniform(theirs.x));
      ASSERT_EQ(uniform64(theirs.x, theirs.y), _curand_uniform_double_hq(theirs.x, theirs.y));
    }
  }
}

}  // namespace
}  // namespace samebits::detail::torch_cuda
