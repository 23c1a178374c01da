#pragma once

#include <mutex>
#include <optional>

#include "samebits/stream.hpp"
#include "streams/philox.hpp"

namespace samebits::detail {

/// What differs between PyTorch's releases.
struct TorchRules {
  /// From 2.5. Before, a launch with 2 lanes reserved as if it had 4.
  bool reserves_by_lanes;
  /// From 2.6. Before, the fill kernel's index could overflow 32 bits.
  bool wide_fill_index;
  /// From 2.7. Before, randint took 64-bit draws only from a range of 2^32, and for some dtypes.
  bool wide_randint_from_28_bits;
  /// From 2.7. Before, dropout loaded up to 4 elements at a time, whatever their size.
  bool dropout_loads_16_bytes;

  static TorchRules of(std::string_view version);
};

/// One lock for the seed and offset of every generator. It is held only to read or add to them.
std::mutex& generator_mutex();

void check_offset(uint64_t offset);

/// One call's access to a stream.
class Draws {
 public:
  /// The stream stays as it is.
  explicit Draws(const Stream& stream);
  /// A generator's stream, which reserve() advances.
  explicit Draws(Stream* stream) : Draws(*stream) { generator_ = stream; }
  /// If the call fails after all, gives back what it reserved, unless a later call has drawn.
  ~Draws();
  Draws(const Draws&) = delete;
  Draws& operator=(const Draws&) = delete;

  const TorchRules& rules() const { return rules_; }
  /// The threads that the GPU holds at once. Throws if that matters to `count` draws, and no GPU
  /// is named.
  int64_t resident_threads(int64_t count) const;
  void require_aligned_offset() const;
  Cursor reserve(uint64_t increment);

 private:
  const Stream& stream_;
  Stream* generator_ = nullptr;
  TorchRules rules_;
  std::optional<Gpu> gpu_;
  Cursor reserved_{};
  uint64_t increment_ = 0;
  int exceptions_ = 0;
};

}  // namespace samebits::detail
