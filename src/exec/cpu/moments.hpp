#pragma once

#include "exec/cpu/blocks.hpp"
#include "exec/tasks.hpp"

namespace samebits::detail::cpu {

/// Applies a mean and a std, of which either is a tensor, to normals, a block at a time.
class MomentApplier {
 public:
  MomentApplier(const NumberOrTensor& mean, const NumberOrTensor& std, DType dtype);

  /// Changes simd::padded(count) contiguous elements, at most simd::kTile, from a position on.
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
  /// Whether Kernels::moments applies: the tensors have the result's dtype, which is not float64.
  bool is_plain_;
};

}  // namespace samebits::detail::cpu
