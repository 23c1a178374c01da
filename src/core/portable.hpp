#pragma once

// What lets one function body serve the host and a CUDA device.

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define SAMEBITS_HD __host__ __device__ __forceinline__
#else
#define SAMEBITS_HD inline
#endif

// Device code must unroll a loop over an array to keep the array in registers.
#ifdef __CUDA_ARCH__
#define SAMEBITS_UNROLL _Pragma("unroll")
#else
#define SAMEBITS_UNROLL
#endif

namespace samebits::detail {

static_assert(FLT_EVAL_METHOD == 0, "each step must round to its type; on x86, use -mfpmath=sse");

__extension__ using Uint128 = unsigned __int128;

template <class To, class From>
SAMEBITS_HD To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// Reads a T. Host data may be unaligned. Device data never is.
template <class T>
SAMEBITS_HD T load(const void* address) {
#ifdef __CUDA_ARCH__
  return *static_cast<const T*>(address);
#else
  T value;
  memcpy(&value, address, sizeof value);
  return value;
#endif
}

template <class T>
SAMEBITS_HD void store(void* address, T value) {
#ifdef __CUDA_ARCH__
  *static_cast<T*>(address) = value;
#else
  memcpy(address, &value, sizeof value);
#endif
}

/// a / b rounded up, for a >= 0 and b > 0. It cannot overflow.
SAMEBITS_HD constexpr int64_t ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }

SAMEBITS_HD constexpr int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

SAMEBITS_HD constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

}  // namespace samebits::detail
