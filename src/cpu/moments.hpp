#pragma once

#include "cpu/blocks.hpp"
#include "streams/backend.hpp"

namespace samebits::detail::cpu {

/// The steps of a normal whose mean or std is a tensor, a block at a time.
class MomentApplier {
 public:
  MomentApplier(const Moment& mean, const Moment& std, DType dtype);

  /// In place, on padded(count) contiguous elements, at most kTile, from a position on.
  void apply(int64_t position, int count, uint8_t* z) const;
  void prefetch(int64_t position, Prefetch& ahead) const;

 private:
  struct Source {
    explicit Source(const Moment& given) : moment(given), blocks(given.tensor) {}

    const Moment& moment;
    Blocks blocks;
  };

  const Kernels& kernels_ = kernels();
  Source mean_;
  Source std_;
  DType dtype_;
  /// Whether all is in one dtype that has a kernel.
  bool is_plain_;
};

}  // namespace samebits::detail::cpu
