#pragma once

// Who calls Triton's generator, and how a seed and an offset of theirs lead to its values.

#include "diagnosis/searcher.hpp"
#include "engines/philox.hpp"

namespace samebits::detail::triton {

enum class Origin : uint8_t {
  /// The seed is Triton's, and the offset is that of the first element.
  Kernel,
  /// The seed and the offset are those of PyTorch's CUDA generator. A compiled graph draws from it
  /// one of Triton's seeds for each of its fused draws, whose elements count from 0.
  Inductor,
};

/// How many draws are tried for a seed and an offset: for Inductor, a graph's first fused draws.
constexpr int draws_tried(Origin origin) { return origin == Origin::Inductor ? 8 : 1; }

/// The arguments that Triton gets for a tensor's first element.
struct TritonKey {
  uint64_t seed;
  uint64_t start;

  static TritonKey of(Origin origin, const diagnosis::Candidate& candidate) {
    if (origin == Origin::Kernel) return {candidate.seed, candidate.offset};
    // The eager randint(-2^63, 2^63 - 1), in which each early element has a thread of its own.
    const Words words = philox(candidate.seed, candidate.draw, candidate.offset / 4);
    return {(uint64_t{words.w0} << 32 | words.w1) % UINT64_MAX + (uint64_t{1} << 63), 0};
  }
};

/// Searcher::scan for the draws of an origin.
void scan_origin(Origin origin, const diagnosis::ScanContext& context, const Range& seeds,
                 const Range& offsets);

}  // namespace samebits::detail::triton
