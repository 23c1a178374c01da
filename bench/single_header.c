/* Gives the benchmark a function to load. */

#include "samebits_noise.h"

void normal_on_a100(float* out, size_t count) {
  samebits_noise_cuda gpu = samebits_noise_cuda_seeded(0, 108, 2048, 10);
  samebits_noise_cuda_normal(&gpu, out, count, 0, 1);
}
