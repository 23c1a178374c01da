/* The C functions of 0.1.0, with every field of its structs. */

#include <samebits/samebits.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const char* name, samebits_status status, const void* data, size_t size) {
  uint32_t hash = 0;
  for (size_t i = 0; i < size; ++i) hash = hash * 31 + ((const uint8_t*)data)[i];
  printf("%s %d %08x\n", name, (int)status, (unsigned)hash);
}

int main(void) {
  static float values[256], result[256];
  static int64_t integers[256];
  uint8_t bits[32], state[16];
  const int64_t count = 256, bytes = samebits_mask_bytes(count), whole = 300000, start = 250000;
  const samebits_tensor x = {values, SAMEBITS_FLOAT32, 1, &count, NULL, SAMEBITS_CPU, 0, NULL};
  const samebits_tensor y = {result, SAMEBITS_FLOAT32, 1, &count, NULL, SAMEBITS_CPU, 0, NULL};
  const samebits_tensor n = {integers, SAMEBITS_INT64, 1, &count, NULL, SAMEBITS_CPU, 0, NULL};
  const samebits_tensor mask = {bits, SAMEBITS_UINT8, 1, &bytes, NULL, SAMEBITS_CPU, 0, NULL};

  const samebits_draw part = {NULL, 7, 8, "T4", "2.6", &whole, &start};
  show("normal", samebits_normal(&part, 0.5, 2, &x), values, sizeof values);
  show("uniform", samebits_uniform(&part, -1, 1, &y), result, sizeof result);
  show("randint", samebits_randint(&part, -5, 1 << 30, &n), integers, sizeof integers);
  show("bernoulli", samebits_bernoulli(&part, 0.3, &y), result, sizeof result);
  show("bad p", samebits_bernoulli(&part, 1.5, &y), result, sizeof result);

  samebits_draw draw = {0};
  if (samebits_generator_create(1, 4, "A100", NULL, &draw.generator)) return EXIT_FAILURE;
  const samebits_dropout_options layout = {NULL, NULL, 1};
  show("randperm", samebits_randperm(&draw, &n), integers, sizeof integers);
  show("dropout", samebits_dropout(&draw, &x, 0.1, &layout, &y, &mask), bits, sizeof bits);
  show("backward", samebits_dropout_backward(&x, &mask, 0.1, NULL, &y), result, sizeof result);
  show("state", samebits_generator_get_state(draw.generator, state), state, sizeof state);
  samebits_generator_destroy(draw.generator);
  show("tfjs", samebits_tfjs_dropout(&x, 0.5, NULL, "42", NULL, &y), result, sizeof result);

  samebits_call* call = NULL;
  samebits_tensor owned;
  if (samebits_call_create("TfjsDropout", &call) || samebits_call_add_input(call, "x", &x) ||
      samebits_call_set_float(call, "rate", 0.5) || samebits_call_set_string(call, "seed", "42") ||
      samebits_call_run(call) || samebits_call_output(call, "y", 0, &owned)) {
    return EXIT_FAILURE;
  }
  show("by name", SAMEBITS_OK, owned.data, sizeof result);
  samebits_call_destroy(call);
  return EXIT_SUCCESS;
}
