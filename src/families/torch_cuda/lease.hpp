#pragma once

#include <optional>

#include "exec/generator_mutex.hpp"
#include "families/torch_common/caller.hpp"
#include "families/torch_cuda/curand.hpp"
#include "samebits/generator.hpp"

namespace samebits::detail::torch_cuda {

void check_offset(uint64_t offset);

/// One call's use of a generator, or of a Stream that stands in for one.
class GeneratorLease {
 public:
  /// Draws from the Stream, which stays as it is.
  explicit GeneratorLease(const Stream& stream, const Caller* caller = nullptr);
  /// Draws from the generator, which reserve() advances.
  explicit GeneratorLease(Generator& generator, const Caller* caller = nullptr)
      : GeneratorLease(generator.stream_, caller) {
    generator_ = &generator.stream_;
  }
  /// If the call fails after all, gives back what it reserved, unless a later call has drawn.
  ~GeneratorLease();
  GeneratorLease(const GeneratorLease&) = delete;
  GeneratorLease& operator=(const GeneratorLease&) = delete;

  const TorchRelease& release() const { return release_; }
  /// The threads that the GPU holds at once. Throws if that matters to `count` draws, and no GPU
  /// is named.
  int64_t resident_threads(int64_t count) const;
  /// Whether reserve() moves a generator, so that the call's increment matters.
  bool advances() const { return generator_ != nullptr; }
  void require_aligned_offset() const;
  /// Gives the call's seed and offset, and moves a generator past the call's words.
  Cursor reserve(uint64_t increment);

 private:
  const Stream& stream_;
  Stream* generator_ = nullptr;
  TorchRelease release_;
  std::optional<Gpu> gpu_;
  Cursor reserved_{};
  uint64_t increment_ = 0;
  int exceptions_ = 0;
};

}  // namespace samebits::detail::torch_cuda
