/* Draws with the single header. It reads commands, and writes each one's outcome as a line:
 *
 *   cuda SEED OFFSET SMS THREADS MINOR, or cpu SEED MACHINE MINOR, picks the generator.
 *   normal, uniform or exponential, with COUNT A B, gives the offset and the bits, or the message.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "samebits_noise.h"

static samebits_noise_cuda cuda;
static samebits_noise_cpu cpu;

static const char* draw(int on_cuda, char name, float* out, size_t count, double a, double b) {
  if (name == 'n') {
    return on_cuda ? samebits_noise_cuda_normal(&cuda, out, count, a, b)
                   : samebits_noise_cpu_normal(&cpu, out, count, a, b);
  }
  if (name == 'u') {
    return on_cuda ? samebits_noise_cuda_uniform(&cuda, out, count, a, b)
                   : samebits_noise_cpu_uniform(&cpu, out, count, a, b);
  }
  return on_cuda ? samebits_noise_cuda_exponential(&cuda, out, count, a)
                 : samebits_noise_cpu_exponential(&cpu, out, count, a);
}

int main(void) {
  static float out[1 << 20];
  char line[256], name[16];
  int on_cuda = 0;
  while (fgets(line, sizeof line, stdin)) {
    uint64_t seed, offset;
    int sms, threads, machine, minor;
    size_t count;
    double a, b;
    if (sscanf(line, "cuda %" SCNu64 " %" SCNu64 " %d %d %d", &seed, &offset, &sms, &threads,
               &minor) == 5) {
      cuda = samebits_noise_cuda_seeded(seed, sms, threads, minor);
      cuda.offset = offset;
      on_cuda = 1;
    } else if (sscanf(line, "cpu %" SCNu64 " %d %d", &seed, &machine, &minor) == 3) {
      samebits_noise_cpu_seed(&cpu, seed, machine, minor);
      on_cuda = 0;
    } else if (sscanf(line, "%15s %zu %lf %lf", name, &count, &a, &b) == 4) {
      const char* fault = draw(on_cuda, name[0], out, count, a, b);
      printf("%" PRIu64 " %s", on_cuda ? cuda.offset : 0, fault ? fault : "");
      for (size_t i = 0; !fault && i < count; ++i) {
        uint32_t bits;
        memcpy(&bits, out + i, sizeof bits);
        printf("%08" PRIx32, bits);
      }
      puts("");
    } else {
      return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}
