/* Draws what torch.randn(1, 16, 128, 128) draws on an A100 with seed 0. */

#include <samebits/samebits.h>
#include <stdio.h>

static float noise[16 * 128 * 128];

int main(void) {
  const int64_t shape[] = {1, 16, 128, 128};
  const samebits_tensor out = {.data = noise, .dtype = SAMEBITS_FLOAT32, .rank = 4, .shape = shape};
  const samebits_draw draw = {.seed = 0, .gpu = "A100"};
  if (samebits_normal(&draw, 0.0, 1.0, &out) != SAMEBITS_OK) {
    fprintf(stderr, "%s\n", samebits_last_error());
    return 1;
  }
  printf("%.7g %.7g\n", noise[0], noise[1]);
  return noise[0] == -0.9246624F ? 0 : 1;
}
