#pragma once

// A sampler has tensors as its parameters, and reads as many words as it needs, the same on any
// GPU. One that reads past its increment shares words with the next operator.
//
// It is one type, derived from Sampler. It has:
//
//   kNames                          the names of its one or two parameters;
//   kIncrement                      what it adds to the offset;
//   of(call, release, tensors...)   which checks the parameters and makes one;
//   value(words, numbers...)        an element, for host and device, or NaN if it is in doubt.

#include "exec/call.hpp"
#include "families/torch_cuda/distributions/distribution.hpp"

namespace samebits::detail::torch_cuda {

inline constexpr int kMostParameters = 2;

struct Sampler {
  /// PyTorch's blocks have this many threads wherever a thread draws several elements.
  static constexpr int kBlock = 128;

  /// The dtype of the parameters and of the result.
  DType dtype;
  /// Whether value() can be NaN with these parameters.
  bool may_doubt = false;
  /// How many elements a thread draws in turn from its words. They lie kBlock apart.
  int steps = 1;

  SAMEBITS_HD int64_t index(int64_t thread, int step) const {
    return (thread / kBlock * steps + step) * kBlock + thread % kBlock;
  }

  /// The threads that draw anything.
  int64_t threads(int64_t count) const {
    const int64_t per_block = int64_t{kBlock} * steps;
    return count / per_block * kBlock + smaller(count % per_block, kBlock);
  }
};

/// One thread's words in turn, from an offset that is a multiple of 4.
class WordReader {
 public:
  SAMEBITS_HD WordReader(const Cursor& cursor, int64_t thread, uint32_t used = 0)
      : cursor_(cursor), thread_(thread), used_(used) {
    if (used % 4 != 0) load_block();
  }

  SAMEBITS_HD uint32_t next() {
    if (used_ % 4 == 0) load_block();
    return words_[static_cast<int>(used_++ % 4)];
  }

  uint32_t used() const { return used_; }

 private:
  SAMEBITS_HD void load_block() {
    words_ = philox(cursor_.seed, thread_, cursor_.block(used_ / 4));
  }

  Cursor cursor_;
  int64_t thread_;
  uint32_t used_;
  Words words_{};
};

/// A sampler's value(), where `parameter(i)` gives its parameter i.
template <class SamplerType, class F>
SAMEBITS_HD double value_of(const SamplerType& sampler, WordReader& words, const F& parameter) {
  if constexpr (std::tuple_size_v<decltype(SamplerType::kNames)> == 1) {
    return sampler.value(words, parameter(0));
  } else {
    return sampler.value(words, parameter(0), parameter(1));
  }
}

/// Checks a parameter that must be finite and at least 0.
inline void check_non_negative(const Call& call, std::string_view name, const Tensor& tensor) {
  call.check_range(name, tensor, 0, largest_float(tensor.dtype()), "finite and at least 0");
}

}  // namespace samebits::detail::torch_cuda
