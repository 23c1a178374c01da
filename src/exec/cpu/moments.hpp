#pragma once

#include "exec/cpu/blocks.hpp"
#include "exec/tasks.hpp"

namespace samebits::detail::cpu {

/// The steps of a normal whose mean or std is a tensor, a block at a time.
class MomentApplier {
 public:
  MomentApplier(const NumberOrTensor& mean, const NumberOrTensor& std, DType dtype);

  /// In place, on simd::padded(count) contiguous elements, at most simd::kTile, from a position on.
  void apply(int64_t position, int count, uint8_t* z) const;
  void prefetch(int64_t position, simd::Prefetch& ahead) const;

 private:
  struct Source {
    explicit Source(const NumberOrTensor& given) : moment(given), blocks(given.tensor) {}

    const NumberOrTensor& moment;
    Blocks blocks;
  };

  const simd::Kernels& kernels_ = simd::kernels();
  Source mean_;
  Source std_;
  DType dtype_;
  /// Whether all is in one dtype that has a kernel.
  bool is_plain_;
};

}  // namespace samebits::detail::cpu
