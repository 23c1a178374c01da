#pragma once

#include <optional>

#include "core/fork.hpp"
#include "engines/philox.hpp"
#include "samebits/generator.hpp"
#include "streams/releases.hpp"

namespace samebits::detail {

void check_offset(uint64_t offset);

/// One call's access to a stream.
class Draws {
 public:
  /// The stream stays as it is.
  explicit Draws(const Stream& stream);
  /// A generator's stream, which reserve() advances.
  explicit Draws(Generator& generator) : Draws(generator.stream_) {
    generator_ = &generator.stream_;
  }
  /// If the call fails after all, gives back what it reserved, unless a later call has drawn.
  ~Draws();
  Draws(const Draws&) = delete;
  Draws& operator=(const Draws&) = delete;

  const TorchRelease& release() const { return release_; }
  /// The threads that the GPU holds at once. Throws if that matters to `count` draws, and no GPU
  /// is named.
  int64_t resident_threads(int64_t count) const;
  /// Whether reserve() moves a generator, so that the call's increment matters.
  bool advances() const { return generator_ != nullptr; }
  void require_aligned_offset() const;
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

}  // namespace samebits::detail
