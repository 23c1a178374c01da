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
  SAMEBITS_INTERNAL_ERROR = 5,
  /* The framework has a result, but samebits cannot give its bits. */
  SAMEBITS_UNSUPPORTED = 6
} samebits_status;

/* The message of this thread's last failure. It lasts until the thread's next one. */
SAMEBITS_API const char* samebits_last_error(void);
SAMEBITS_API const char* samebits_version(void);
/* Sets the most threads that a call uses. 0 restores the default. */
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
  SAMEBITS_FLOAT64 = 9,
  SAMEBITS_UINT16 = 10,
  SAMEBITS_UINT32 = 11,
  SAMEBITS_UINT64 = 12
};

enum { SAMEBITS_CPU = 0, SAMEBITS_CUDA = 1 };

/* A view of the caller's memory. */
typedef struct samebits_tensor {
  void* data;
  int32_t dtype;
  int32_t rank;
  const int64_t* shape;
  /* NULL strides mean row-major. */
  const int64_t* byte_strides;
  int32_t device;
  int32_t device_index;
  /* The cudaStream_t of a call is that of its output, or for samebits_call its first CUDA tensor.
   */
  void* cuda_stream;
} samebits_tensor;

/* ---- Releases and cards. ---- */

/* The PyTorch releases whose rules are known, oldest first, and NULL past the last. */
SAMEBITS_API const char* samebits_torch_version(size_t index);

typedef struct samebits_gpu {
  /* The name is empty for a geometry. It lasts for ever. */
  const char* name;
  int32_t sms;
  int32_t threads_per_sm;
  /* Both are 0 for a geometry that gives no compute capability. */
  int32_t capability_major;
  int32_t capability_minor;
} samebits_gpu;

SAMEBITS_API samebits_status samebits_find_gpu(const char* name, samebits_gpu* gpu);

/* ---- The generator. Threads may share one. ---- */

typedef struct samebits_generator samebits_generator;

/* gpu may be NULL for tensors of at most 16,384 values, and then stands for every card that holds
 * at least 16,384 threads. A NULL torch_version is "2.10". */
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

/* A generator of PyTorch's CPU stream. cpu is "x86" (as is NULL), "arm" or "x86-baseline". As a
 * draw's generator it serves normal, uniform, randint, bernoulli, exponential, multinomial,
 * randperm and dropout. samebits_generator_set_state and _destroy take it too. */
SAMEBITS_API samebits_status samebits_torch_cpu_generator_create(uint64_t seed, const char* cpu,
                                                                 const char* torch_version,
                                                                 samebits_generator** generator);
/* The bytes of torch.get_rng_state(). */
enum { SAMEBITS_TORCH_CPU_STATE_BYTES = 5056 };
SAMEBITS_API samebits_status samebits_torch_cpu_get_state(
    const samebits_generator* generator, uint8_t state[SAMEBITS_TORCH_CPU_STATE_BYTES]);

/* ---- The typed functions. `out` gives the dtype and the shape. ---- */

/* Where a call's random numbers come from. */
typedef struct samebits_draw {
  /* A generator to advance. If it is NULL, the next four members apply. */
  samebits_generator* generator;
  uint64_t seed;
  uint64_t offset;
  const char* gpu;
  const char* torch_version;
  /* With these two, which have its rank, `out` is the region of a tensor of global_shape that
   * begins at region_start. */
  const int64_t* global_shape;
  const int64_t* region_start;
} samebits_draw;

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

/* The bytes of the packed mask for this many draws. */
SAMEBITS_API int64_t samebits_mask_bytes(int64_t draws);

/* The random functions. For a tensor as mean, std or p, run the operator by name. A dropout's
 * `mask` is a contiguous uint8 vector. It and `dim_order`, which has one entry an axis, may be
 * NULL. */
#include "samebits/generated/functions.h"

SAMEBITS_API samebits_status samebits_dropout_backward(const samebits_tensor* dy,
                                                       const samebits_tensor* mask, double p,
                                                       const samebits_sizes* noise_shape,
                                                       const samebits_tensor* out);
/* `out` is contiguous and bool. */
SAMEBITS_API samebits_status samebits_unpack_mask(const samebits_tensor* mask,
                                                  const samebits_tensor* out);
/* `values`, `boundaries` and `out` are each an array of `features` vectors. */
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

/* ---- Which torch.randn or torch.rand drew a tensor. ---- */

typedef struct samebits_range {
  uint64_t first;
  uint64_t count;
} samebits_range;

typedef struct samebits_identify_options {
  /* Where to look. With no ranges, that is left to the search. */
  const samebits_range* seeds;
  size_t seed_ranges;
  const samebits_range* offsets;
  size_t offset_ranges;
  /* For values that were printed: their digits after the point. */
  const int32_t* decimals;
  /* It gets the share of the search that is done. A result other than 0 fails the call. */
  int (*progress)(double share, void* context);
  void* context;
} samebits_identify_options;

/* The members are those of C++'s Match. The text lasts as long as its identification. */
typedef struct samebits_match {
  const char* stream;
  const char* function;
  uint64_t seed;
  uint64_t offset;
  int64_t threads;
  /* The list ends with NULL. */
  const char* const* gpus;
  int32_t exact;
  const char* call;
  const char* description;
} samebits_match;

typedef struct samebits_identification samebits_identification;

/* `options` may be NULL. */
SAMEBITS_API samebits_status samebits_identify(const samebits_tensor* values,
                                               const samebits_identify_options* options,
                                               samebits_identification** identification);
SAMEBITS_API void samebits_identification_destroy(samebits_identification* identification);
/* The best match has index 0. Past the last, it returns 0 and writes nothing. */
SAMEBITS_API int samebits_identification_match(const samebits_identification* identification,
                                               size_t index, samebits_match* match);
/* What was tried, in a sentence. */
SAMEBITS_API const char* samebits_identification_searched(
    const samebits_identification* identification);

/* ---- The registry. ---- */

enum { SAMEBITS_INPUT = 0, SAMEBITS_ATTRIBUTE = 1, SAMEBITS_OUTPUT = 2 };

/* Both give NULL past the last, and for what they do not know. The strings last for ever. */
SAMEBITS_API const char* samebits_op_name(size_t index);
SAMEBITS_API const char* samebits_op_member(const char* op, int kind, size_t index);

/* One operator's arguments and results. It serves one thread at a time. */
typedef struct samebits_call samebits_call;

SAMEBITS_API samebits_status samebits_call_create(const char* op, samebits_call** call);
SAMEBITS_API void samebits_call_destroy(samebits_call* call);
/* Call it again for a dynamic input. The data must last until the call has run. For inference the
 * data may be NULL, sizes -1, and the rank -1. */
SAMEBITS_API samebits_status samebits_call_add_input(samebits_call* call, const char* name,
                                                     const samebits_tensor* tensor);
SAMEBITS_API samebits_status samebits_call_set_bool(samebits_call* call, const char* name,
                                                    int value);
SAMEBITS_API samebits_status samebits_call_set_int(samebits_call* call, const char* name,
                                                   int64_t value);
SAMEBITS_API samebits_status samebits_call_set_float(samebits_call* call, const char* name,
                                                     double value);
/* This also sets a dtype attribute, by the dtype's name. */
SAMEBITS_API samebits_status samebits_call_set_string(samebits_call* call, const char* name,
                                                      const char* value);
SAMEBITS_API samebits_status samebits_call_set_ints(samebits_call* call, const char* name,
                                                    const int64_t* values, size_t count);
/* Draws from the generator and advances it, in place of the arguments that name the stream. It
 * must last until the call has run. NULL undoes this. */
SAMEBITS_API samebits_status samebits_call_set_generator(samebits_call* call,
                                                         samebits_generator* generator);
/* Positions starts[i] to stops[i] - 1 of each leading axis, read as Python reads a slice. */
SAMEBITS_API samebits_status samebits_call_set_region(samebits_call* call, const int64_t* starts,
                                                      const int64_t* stops, size_t count);
/* Has an output written to the caller's memory. Repeat it for a dynamic output. */
SAMEBITS_API samebits_status samebits_call_add_output(samebits_call* call, const char* name,
                                                      const samebits_tensor* tensor);
SAMEBITS_API samebits_status samebits_call_run(samebits_call* call);
/* Finds the outputs' dtypes and shapes. They have no data. */
SAMEBITS_API samebits_status samebits_call_infer(samebits_call* call);
/* A view, which lasts until the call runs again or is destroyed. It is row-major unless it is of
 * the caller's memory. The index is 0 unless the output is dynamic. */
SAMEBITS_API samebits_status samebits_call_output(const samebits_call* call, const char* name,
                                                  size_t index, samebits_tensor* tensor);

#ifdef __cplusplus
}
#endif
