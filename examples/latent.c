/* A diffusion model's first noise, as an RTX 4090 and as an x86 CPU draw it with seed 42.
 *
 *   cc -O2 -I single_include examples/latent.c -lm && ./a.out
 */

#include <stdio.h>

#include "samebits_noise.h"

enum { kCount = 4 * 64 * 64 };

static int show(const char* where, const char* error, const float* latent) {
  if (error) return fprintf(stderr, "%s\n", error);
  printf("%s: %.4f %.4f %.4f %.4f\n", where, latent[0], latent[1], latent[2], latent[3]);
  return 0;
}

int main(void) {
  static float latent[kCount];
  samebits_noise_cuda gpu = samebits_noise_cuda_seeded(42, 128, 1536, 10);
  samebits_noise_cpu cpu;
  samebits_noise_cpu_seed(&cpu, 42, SAMEBITS_NOISE_X86, 10);
  return show("cuda", samebits_noise_cuda_normal(&gpu, latent, kCount, 0, 1), latent) ||
         show("cpu", samebits_noise_cpu_normal(&cpu, latent, kCount, 0, 1), latent);
}
