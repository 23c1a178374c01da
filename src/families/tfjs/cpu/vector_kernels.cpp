// This family's kernel, compiled once for each instruction set.

#include "simd/vector_targets.hpp"

#include "families/tfjs/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/tfjs/cpu/vector_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#if HWY_TARGET & SAMEBITS_VECTOR_TARGETS

HWY_BEFORE_NAMESPACE();
namespace samebits::detail::tfjs::HWY_NAMESPACE {

using namespace simd;

// Each of these builds on those before it.
// clang-format off
#include "simd/vector/lanes.inl"
#include "families/tfjs/cpu/vector/alea.inl"
// clang-format on

constexpr Kernels kKernels{
    .alea_bits = alea_bits,
};

}  // namespace samebits::detail::tfjs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#if HWY_ONCE

namespace samebits::detail::tfjs {

const Kernels& kernels(simd::Target target) { return SAMEBITS_KERNELS_FOR(target); }

}  // namespace samebits::detail::tfjs

#endif
