/* The C interface.
 *
 * A function that can fail returns a status, and then has written nothing. samebits_last_error()
 * has the message. The structs never grow, and a struct of zeros means the defaults. */

#pragma once

#include <stddef.h>
#include <stdint.h>

#include "samebits/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum samebits_status {
  SAMEBITS_OK = 0,
  SAMEBITS_VALUE_ERROR = 1,
  SAMEBITS_TYPE_ERROR = 2,
  SAMEBITS_MEMORY_ERROR = 3,
  SAMEBITS_DEVICE_ERROR = 4,
  SAMEBITS_INTERNAL_ERROR = 5
} samebits_status;

/* The message of this thread's last failure. It lasts until the thread's next one. */
SAMEBITS_API const char* samebits_last_error(void);
SAMEBITS_API const char* samebits_version(void);
/* 0 restores the default. */
SAMEBITS_API samebits_status samebits_set_num_threads(int count);

enum {
  SAMEBITS_BOOL = 0,
  SAMEBITS_UINT8 = 1,
  SAMEBITS_INT8 = 2,
  SAMEBITS_INT16 = 3,
  SAMEBITS_INT32 = 4,
  SAMEBITS_INT64 = 5,
  SAMEBITS_FLOAT16 = 6,
  SAMEBITS_BFLOAT16 = 7,
  SAMEBITS_FLOAT32 = 8,
  SAMEBITS_FLOAT64 = 9
};

enum { SAMEBITS_CPU = 0, SAMEBITS_CUDA = 1 };

/* A view of the caller's memory. */
typedef struct samebits_tensor {
  void* data;
  int32_t dtype;
  int32_t rank;
  const int64_t* shape;
  /* NULL is row-major. */
  const int64_t* byte_strides;
  int32_t device;
  int32_t device_index;
  /* The cudaStream_t of a call is that of its output, or for samebits_call its first CUDA input. */
  void* cuda_stream;
} samebits_tensor;

/* ---- The generator. Threads may share one. ---- */

typedef struct samebits_generator samebits_generator;

/* gpu may be NULL for tensors of at most 16,384 draws. A NULL torch_version is "2.10". */
SAMEBITS_API samebits_status samebits_generator_create(uint64_t seed, uint64_t offset,
                                                       const char* gpu, const char* torch_version,
                                                       samebits_generator** generator);
SAMEBITS_API void samebits_generator_destroy(samebits_generator* generator);
SAMEBITS_API samebits_status samebits_generator_offset(const samebits_generator* generator,
                                                       uint64_t* offset);
/* The 16 bytes of torch.cuda.get_rng_state(). */
SAMEBITS_API samebits_status samebits_generator_get_state(const samebits_generator* generator,
                                                          uint8_t state[16]);
SAMEBITS_API samebits_status samebits_generator_set_state(samebits_generator* generator,
                                                          const uint8_t* state, size_t size);

/* ---- The typed functions. `out` gives the dtype and the shape. ---- */

/* Where a call's random numbers come from. */
typedef struct samebits_draw {
  /* A generator to advance. If it is NULL, the next four members apply. */
  samebits_generator* generator;
  uint64_t seed;
  uint64_t offset;
  const char* gpu;
  const char* torch_version;
  /* With both, of the rank of `out`: it is the part of a tensor of global_shape that begins at
   * region_start. */
  const int64_t* global_shape;
  const int64_t* region_start;
} samebits_draw;

/* For a tensor as mean, std or p, run the operator by name. */
SAMEBITS_API samebits_status samebits_normal(const samebits_draw* draw, double mean, double std,
                                             const samebits_tensor* out);
SAMEBITS_API samebits_status samebits_uniform(const samebits_draw* draw, double low, double high,
                                              const samebits_tensor* out);
SAMEBITS_API samebits_status samebits_randint(const samebits_draw* draw, int64_t low, int64_t high,
                                              const samebits_tensor* out);
SAMEBITS_API samebits_status samebits_bernoulli(const samebits_draw* draw, double p,
                                                const samebits_tensor* out);
/* `out` is a contiguous vector. */
SAMEBITS_API samebits_status samebits_randperm(const samebits_draw* draw,
                                               const samebits_tensor* out);

/* A noise shape. -1 takes x's size. */
typedef struct samebits_sizes {
  int32_t rank;
  const int64_t* sizes;
} samebits_sizes;

typedef struct samebits_dropout_options {
  const samebits_sizes* noise_shape;
  /* How the GPU held x: NULL or one entry an axis, and Tensor.storage_offset(). */
  const int64_t* dim_order;
  int64_t storage_offset;
} samebits_dropout_options;

/* The size of a packed mask. */
SAMEBITS_API int64_t samebits_mask_bytes(int64_t draws);
/* `mask` is a contiguous uint8 vector. It and `options` may be NULL. */
SAMEBITS_API samebits_status samebits_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                              double p, const samebits_dropout_options* options,
                                              const samebits_tensor* out,
                                              const samebits_tensor* mask);
SAMEBITS_API samebits_status samebits_dropout_backward(const samebits_tensor* dy,
                                                       const samebits_tensor* mask, double p,
                                                       const samebits_sizes* noise_shape,
                                                       const samebits_tensor* out);
/* `out` is contiguous and bool. */
SAMEBITS_API samebits_status samebits_unpack_mask(const samebits_tensor* mask,
                                                  const samebits_tensor* out);
/* The seed is UTF-8 text if seed_text is not NULL, else a number if seed_number is not NULL. */
SAMEBITS_API samebits_status samebits_tfjs_dropout(const samebits_tensor* x, double rate,
                                                   const samebits_sizes* noise_shape,
                                                   const char* seed_text, const double* seed_number,
                                                   const samebits_tensor* out);
/* Each of the three is an array of `features` vectors. */
SAMEBITS_API samebits_status samebits_boosted_trees_bucketize(size_t features,
                                                              const samebits_tensor* values,
                                                              const samebits_tensor* boundaries,
                                                              const samebits_tensor* out);
SAMEBITS_API samebits_status samebits_bucketize(const samebits_tensor* x,
                                                const samebits_tensor* boundaries, int right,
                                                const samebits_tensor* out);
/* maxlen is the last size of `out`. */
SAMEBITS_API samebits_status samebits_sequence_mask(const samebits_tensor* lengths,
                                                    const samebits_tensor* out);

/* ---- The registry. ---- */

enum { SAMEBITS_INPUT = 0, SAMEBITS_ATTRIBUTE = 1, SAMEBITS_OUTPUT = 2 };

/* Both give NULL past the last, and for what they do not know. The strings last for ever. */
SAMEBITS_API const char* samebits_op_name(size_t index);
SAMEBITS_API const char* samebits_op_member(const char* op, int kind, size_t index);

/* One operator's arguments and results. It serves one thread at a time. */
typedef struct samebits_call samebits_call;

SAMEBITS_API samebits_status samebits_call_create(const char* op, samebits_call** call);
SAMEBITS_API void samebits_call_destroy(samebits_call* call);
/* Repeat it for a dynamic input. The data must last until the call has run. For inference the data
 * may be NULL, sizes -1, and the rank -1. */
SAMEBITS_API samebits_status samebits_call_add_input(samebits_call* call, const char* name,
                                                     const samebits_tensor* tensor);
SAMEBITS_API samebits_status samebits_call_set_bool(samebits_call* call, const char* name,
                                                    int value);
SAMEBITS_API samebits_status samebits_call_set_int(samebits_call* call, const char* name,
                                                   int64_t value);
SAMEBITS_API samebits_status samebits_call_set_float(samebits_call* call, const char* name,
                                                     double value);
/* Also for a dtype, by its name. */
SAMEBITS_API samebits_status samebits_call_set_string(samebits_call* call, const char* name,
                                                      const char* value);
SAMEBITS_API samebits_status samebits_call_set_ints(samebits_call* call, const char* name,
                                                    const int64_t* values, size_t count);
SAMEBITS_API samebits_status samebits_call_run(samebits_call* call);
/* Its outputs have no data. */
SAMEBITS_API samebits_status samebits_call_infer(samebits_call* call);
/* A row-major view, which lasts until the call runs again or is destroyed. The index is 0 unless
 * the output is dynamic. */
SAMEBITS_API samebits_status samebits_call_output(const samebits_call* call, const char* name,
                                                  size_t index, samebits_tensor* tensor);

#ifdef __cplusplus
}
#endif
