// The kernels of bucketize and the sequence mask, compiled once for each instruction set.

#include "simd/vector_targets.hpp"

#include "tensor_ops/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor_ops/cpu/vector_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#if HWY_TARGET & SAMEBITS_VECTOR_TARGETS

HWY_BEFORE_NAMESPACE();
namespace samebits::detail::tensor_ops::HWY_NAMESPACE {

using namespace simd;

// Each of these builds on those before it.
// clang-format off
#include "simd/vector/lanes.inl"
#include "tensor_ops/cpu/vector/bucketize.inl"
#include "tensor_ops/cpu/vector/sequence_mask.inl"
// clang-format on

constexpr Kernels kKernels{
    .bucketize = bucketize,
    .mask_rows = mask_rows,
};

}  // namespace samebits::detail::tensor_ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#if HWY_ONCE

namespace samebits::detail::tensor_ops {

const Kernels& kernels(simd::Target target) { return SAMEBITS_KERNELS_FOR(target); }

}  // namespace samebits::detail::tensor_ops

#endif
