#pragma once

// Hands the words of one serial engine to any number of threads.

#include "core/function_ref.hpp"
#include "engines/mt19937.hpp"
#include "families/torch_cpu/cpu/kernels.hpp"

namespace samebits::detail::torch_cpu {

/// Room for the engine's words in a straight line, so that a twist never wraps round.
class WordBuffer {
 public:
  static constexpr int kMost = 8192;

  /// The next `count` words, at most kMost. Kernels may read up to 64 more.
  RawWords take(Mt19937& engine, int count);

 private:
  static constexpr int kSlack = 64;

  const Kernels& kernels_ = kernels();
  alignas(64) uint32_t words_[2 * Mt19937::kWords + kMost + kSlack];
};

/// The most elements that a body gets at once.
inline constexpr int kBlock = 2048;

/// Takes `words` words for each of `count` elements, and calls body(begin, length, their words) for
/// blocks that begin at multiples of kBlock. One thread at a time takes a batch of words from the
/// engine, and the threads then run their blocks side by side.
void for_each_draw(Mt19937& engine, int64_t count, int words,
                   FunctionRef<void(int64_t, int, RawWords)> body);

}  // namespace samebits::detail::torch_cpu
