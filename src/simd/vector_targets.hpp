#pragma once

// Sets Highway up for a vector_kernels.cpp, which it compiles once for each instruction set. Such a
// file includes this header before any of Highway's, and defines a table called kKernels.

// The kernels are wanted also when the compiler's own baseline is a later instruction set.
#ifndef HWY_COMPILE_ALL_ATTAINABLE
#define HWY_COMPILE_ALL_ATTAINABLE
#endif
// Highway's assertions would need its library.
#define HWY_IS_DEBUG_BUILD 0
#include <hwy/detect_compiler_arch.h>

// Highway's headers take a second to read for each instruction set, even one that is not used.
#if HWY_ARCH_X86 && !defined(HWY_DISABLED_TARGETS)
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#elif !defined(HWY_DISABLED_TARGETS)
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
#include <hwy/detect_targets.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "math/polynomial.hpp"
#include "simd/kernels.hpp"

// Only instruction sets whose MulAdd is fused and whose vectors have a fixed size are of use.
#if HWY_ARCH_X86
#define SAMEBITS_VECTOR_TARGETS (HWY_AVX3 | HWY_AVX2)
#elif HWY_ARCH_ARM_A64 && defined(HWY_NEON_WITHOUT_AES)
#define SAMEBITS_VECTOR_TARGETS (HWY_NEON_WITHOUT_AES)
#define SAMEBITS_NEON_KERNELS N_NEON_WITHOUT_AES::kKernels
#elif HWY_ARCH_ARM_A64
#define SAMEBITS_VECTOR_TARGETS (HWY_NEON)
#define SAMEBITS_NEON_KERNELS N_NEON::kKernels
#else
#define SAMEBITS_VECTOR_TARGETS 0
#endif

// The table for a simd::Target, from among those of the namespace in which this is used.
#if HWY_TARGETS & HWY_AVX3
#define SAMEBITS_KERNELS_FOR(target)                   \
  ((target) == simd::Target::Avx512 ? N_AVX3::kKernels \
   : (target) == simd::Target::Avx2 ? N_AVX2::kKernels \
                                    : scalar_kernels())
#elif HWY_TARGETS & HWY_AVX2
#define SAMEBITS_KERNELS_FOR(target) \
  ((target) == simd::Target::Avx2 ? N_AVX2::kKernels : scalar_kernels())
#elif HWY_TARGETS & SAMEBITS_VECTOR_TARGETS
#define SAMEBITS_KERNELS_FOR(target) \
  ((target) == simd::Target::Neon ? SAMEBITS_NEON_KERNELS : scalar_kernels())
#else
#define SAMEBITS_KERNELS_FOR(target) (static_cast<void>(target), scalar_kernels())
#endif
