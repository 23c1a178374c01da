#pragma once

#include <variant>

#include "cuda/dropout_kernels.hpp"
#include "cuda/random_kernels.hpp"
#include "cuda/tensor_kernels.hpp"

namespace samebits::detail::cuda {

// clang-format off
using Kernel = std::variant<
    FillAnywhere,
    FillRows<Distribution::Normal, uint16_t, 4>,
    FillRows<Distribution::Normal, uint32_t, 4>,
    FillRows<Distribution::Normal, uint64_t, 2>,
    FillRows<Distribution::Uniform, uint16_t, 4>,
    FillRows<Distribution::Uniform, uint32_t, 4>,
    FillRows<Distribution::Uniform, uint64_t, 2>,
    FillRows<Distribution::Bernoulli, uint8_t, 4>,
    FillRows<Distribution::Bernoulli, uint16_t, 4>,
    FillRows<Distribution::Bernoulli, uint32_t, 4>,
    FillRows<Distribution::Bernoulli, uint64_t, 2>,
    FillRows<Distribution::Randint, uint32_t, 4>,
    FillRows<Distribution::Randint, uint32_t, 2>,
    FillRows<Distribution::Randint, uint64_t, 4>,
    FillRows<Distribution::Randint, uint64_t, 2>,
    ApplyMoments, TensorBernoulli, RankKeys, SortStep, ShuffleTies, StorePositions,
    Dropout<DType::Float16>, Dropout<DType::BFloat16>,
    Dropout<DType::Float32>, Dropout<DType::Float64>,
    ApplyMask<DType::Float16>, ApplyMask<DType::BFloat16>,
    ApplyMask<DType::Float32>, ApplyMask<DType::Float64>,
    DrawMask, ConstantMask, UnpackMask, AleaMask, ApplyDoublingMask,
    Bucketize<uint32_t>, Bucketize<uint64_t>,
    SequenceMask<uint8_t>, SequenceMask<uint16_t>, SequenceMask<uint32_t>, SequenceMask<uint64_t>,
    Copy, FindOutside>;
// clang-format on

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
