// Compiles the kernels in vector/ once for each instruction set.

// Also when the compiler's own baseline is a later instruction set than these.
#ifndef HWY_COMPILE_ALL_ATTAINABLE
#define HWY_COMPILE_ALL_ATTAINABLE
#endif
// Its assertions would need its library.
#define HWY_IS_DEBUG_BUILD 0
#include <hwy/detect_targets.h>

// Only instruction sets whose MulAdd is fused and whose vectors have a fixed size are of use.
#if HWY_ARCH_X86
#define SAMEBITS_VECTOR_TARGETS (HWY_AVX3 | HWY_AVX2)
#elif HWY_ARCH_ARM_A64 && defined(HWY_NEON_WITHOUT_AES)
#define SAMEBITS_VECTOR_TARGETS (HWY_NEON_WITHOUT_AES)
#define SAMEBITS_NEON N_NEON_WITHOUT_AES
#elif HWY_ARCH_ARM_A64
#define SAMEBITS_VECTOR_TARGETS (HWY_NEON)
#define SAMEBITS_NEON N_NEON
#else
#define SAMEBITS_VECTOR_TARGETS 0
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/bit_matrix.hpp"
#include "cpu/kernels.hpp"
#include "cpu/vector/log2_rows.hpp"
#include "cpu/vector/sine_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#if HWY_TARGET & SAMEBITS_VECTOR_TARGETS

HWY_BEFORE_NAMESPACE();
namespace samebits::detail::cpu::HWY_NAMESPACE {

// Each of these builds on those before it.
// clang-format off
#include "cpu/vector/lanes.inl"
#include "cpu/vector/multiplies.inl"
#include "cpu/vector/philox.inl"
#include "cpu/vector/sine_unit.inl"
#include "cpu/vector/units.inl"
#include "cpu/vector/normal32.inl"
#include "cpu/vector/normal64.inl"
#include "cpu/vector/distributions.inl"
#include "cpu/vector/transform.inl"
#include "cpu/vector/samplers.inl"
#include "cpu/vector/race.inl"
#include "cpu/vector/attention.inl"
#include "cpu/vector/dropout.inl"
#include "cpu/vector/counting.inl"
#include "cpu/vector/twister.inl"
#include "cpu/vector/cpu_normal.inl"
#include "cpu/vector/scan.inl"
#include "cpu/vector/operands.inl"
// clang-format on

constexpr const char* kName = HWY_TARGET == HWY_AVX3   ? "avx512"
                              : HWY_TARGET == HWY_AVX2 ? "avx2"
                                                       : "neon";

constexpr Kernels kTable{kName,         philox_row,  philox_at,     transform,      uniforms,
                         sample,        widen,       find_nonzero,  next_contender, flash_bits,
                         serial_planes, keep_planes, apply_mask,    alea_bits,      bucketize,
                         mask_rows,     logs,        sines_cosines, log2s,          exp2s,
                         reciprocals,   twist,       cpu_transform, cpu_hit_bits,   philox_scan,
                         first_twisted, find_within, moments,       at_most,        all_within,
                         interleave,    transpose};

}  // namespace samebits::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#if HWY_ONCE

namespace samebits::detail::cpu {

// The compiler's own test spares programs Highway's library, of which we would use nothing else.
std::vector<const Kernels*> vector_kernels() {
  std::vector<const Kernels*> tables;
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#if HWY_TARGETS & HWY_AVX3
  if (avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd")) {
    tables.push_back(&N_AVX3::kTable);
  }
#endif
#if HWY_TARGETS & HWY_AVX2
  if (avx2) tables.push_back(&N_AVX2::kTable);
#endif
#elif HWY_TARGETS & SAMEBITS_VECTOR_TARGETS
  // Every 64-bit Arm has NEON, and the kernels use none of its extensions.
  tables.push_back(&SAMEBITS_NEON::kTable);
#endif
  return tables;
}

void finish_uncached_stores() { hwy::FlushStream(); }

const char* highway_version() {
  return HWY_STR(HWY_MAJOR) "." HWY_STR(HWY_MINOR) "." HWY_STR(HWY_PATCH);
}

}  // namespace samebits::detail::cpu

#endif
