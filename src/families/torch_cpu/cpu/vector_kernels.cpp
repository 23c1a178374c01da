// This family's kernels, compiled once for each instruction set.

#include "simd/vector_targets.hpp"

#include "core/checks.hpp"
#include "families/torch_cpu/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "families/torch_cpu/cpu/vector_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#if HWY_TARGET & SAMEBITS_VECTOR_TARGETS

HWY_BEFORE_NAMESPACE();
namespace samebits::detail::torch_cpu::HWY_NAMESPACE {

using namespace simd;

// Each of these builds on those before it.
// clang-format off
#include "simd/vector/lanes.inl"
#include "families/torch_cpu/cpu/vector/twister.inl"
#include "families/torch_cpu/cpu/vector/distributions.inl"
#include "families/torch_cpu/cpu/vector/normal.inl"
// clang-format on

constexpr Kernels kKernels{
    .twist = twist,
    .first_twisted = first_twisted,
    .transform = transform,
    .hit_bits = hit_bits,
};

}  // namespace samebits::detail::torch_cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#if HWY_ONCE

namespace samebits::detail::torch_cpu {

const Kernels& kernels(simd::Target target) { return SAMEBITS_KERNELS_FOR(target); }

}  // namespace samebits::detail::torch_cpu

#endif
