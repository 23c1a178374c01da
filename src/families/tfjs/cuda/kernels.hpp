#pragma once

// This family's CUDA kernels.

#include "engines/alea.hpp"
#include "exec/cuda/kernels.hpp"

namespace samebits::detail::tfjs {

/// An item jumps to its first draw, and packs kDraws of them. The mask has room for whole items.
struct AleaMaskKernel {
  static constexpr int kDraws = 512;

  Alea state;
  int64_t threshold;
  uint8_t* mask;

  SAMEBITS_HD void operator()(int64_t item) const {
    Alea generator = AleaJump(item * kDraws).from(state);
    for (int byte = 0; byte < kDraws / 8; byte += 16) {
      cuda::Pack<uint32_t> pack{};
      SAMEBITS_UNROLL
      for (uint32_t& word : pack.element) {
        for (int bit = 0; bit < 32; ++bit) word |= uint32_t{generator.next() >= threshold} << bit;
      }
      cuda::store_pack(mask + item * (kDraws / 8) + byte, pack);
    }
  }
};

/// TF.js dropout at the rates that can double an element. An item is an element.
struct ApplyDoublingMaskKernel {
  const uint8_t* kept;
  const uint8_t* doubled;
  IndexMap draws;
  cuda::Product product;

  SAMEBITS_HD void operator()(int64_t position) const {
    const int64_t draw = draws.at(position);
    const int factor = int{mask_bit(kept, draw)} + int{mask_bit(doubled, draw)};
    const auto x = load<uint32_t>(product.x.at(position));
    store(product.y.at(position),
          static_cast<uint32_t>(scale_element(x, DType::Float32, factor, product.scale)));
  }
};

using CudaKernels = cuda::KernelList<AleaMaskKernel, ApplyDoublingMaskKernel>;

}  // namespace samebits::detail::tfjs
