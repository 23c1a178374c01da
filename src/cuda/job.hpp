#pragma once

#include <variant>

#include "cuda/dropout_kernels.hpp"
#include "cuda/random_kernels.hpp"
#include "cuda/sampling_kernels.hpp"
#include "cuda/tensor_kernels.hpp"

namespace samebits::detail::cuda {

template <class... Kernels>
struct KernelList {
  template <class... More>
  constexpr KernelList<Kernels..., More...> operator+(KernelList<More...> /*more*/) const {
    return {};
  }
  using Variant = std::variant<Kernels...>;
};

template <class Kind, class T, int Lanes>
using RowsIfCommon = std::conditional_t<has_rows_kernel<Kind, T, Lanes>(),
                                        KernelList<FillRows<Kind, T, Lanes>>, KernelList<>>;

template <class Kind, class... T>
constexpr auto rows_kernels() {
  return ((RowsIfCommon<Kind, T, 2>() + RowsIfCommon<Kind, T, 4>()) + ...);
}

template <class... Kinds>
constexpr auto fill_kernels(const std::variant<Kinds...>* /*list*/) {
  return (KernelList<FillAnywhere<Kinds>...>() + ... +
          rows_kernels<Kinds, uint8_t, uint16_t, uint32_t, uint64_t>());
}

using FillKernels = decltype(fill_kernels(static_cast<AnyDistribution*>(nullptr)));

// clang-format off
using OtherKernels = KernelList<
    ApplyMoments, TensorBernoulli, RankKeys, SortStep, ShuffleTies, StorePositions,
    SampleEach, ScoreWeights, KeepBetter, StoreWinners, SearchRows,
    PrepareSearch<DType::Float16>, PrepareSearch<DType::BFloat16>,
    PrepareSearch<DType::Float32>, PrepareSearch<DType::Float64>,
    AttentionMask,
    Dropout<DType::Float16>, Dropout<DType::BFloat16>,
    Dropout<DType::Float32>, Dropout<DType::Float64>,
    ApplyMask<DType::Float16>, ApplyMask<DType::BFloat16>,
    ApplyMask<DType::Float32>, ApplyMask<DType::Float64>,
    DrawMask, ConstantMask, ShiftByMask, PackMask, UnpackMask, AleaMask, ApplyDoublingMask,
    Bucketize<uint32_t>, Bucketize<uint64_t>,
    SequenceMask<uint8_t>, SequenceMask<uint16_t>, SequenceMask<uint32_t>, SequenceMask<uint64_t>,
    Copy, FindOutside>;
// clang-format on

using Kernel = decltype(FillKernels() + OtherKernels())::Variant;

/// A kernel to call for items 0 to items - 1, in any order. There is at least one.
struct Job {
  Kernel kernel;
  int64_t items;
};

struct LaunchShape {
  int64_t blocks;
  int64_t threads_per_block;
};

/// The body of every kernel. The launch shape decides who computes an item, and never its value.
template <class Body>
SAMEBITS_HD void run_thread(const Body& body, int64_t items, LaunchShape shape, int64_t block,
                            int64_t thread) {
  const int64_t step = shape.blocks * shape.threads_per_block;
  for (int64_t item = block * shape.threads_per_block + thread; item < items; item += step)
    body(item);
}

}  // namespace samebits::detail::cuda
