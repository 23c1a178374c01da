#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "samebits/generator_base.hpp"
#include "samebits/random.hpp"

namespace samebits {

namespace detail::torch_cuda {
class GeneratorLease;
}

/// A Stream whose offset advances as that of PyTorch's CUDA generator does. A region advances it as
/// the whole tensor would, and a call that fails does not. Threads may share one.
class SAMEBITS_API Generator : public GeneratorBase {
 public:
  static constexpr std::string_view kStream = "CUDA";

  /// The offset must be a multiple of 4.
  explicit Generator(Stream stream);

#include "samebits/generated/torch_cuda_methods.inc"

  std::string_view stream() const override { return kStream; }
  uint64_t seed() const override;
  uint64_t offset() const;
  const std::string& gpu() const { return stream_.gpu; }
  const std::string& torch_version() const { return stream_.torch_version; }

  /// Sets the seed, and the offset to 0.
  void manual_seed(Seed seed) override;
  void set_offset(uint64_t offset);

  /// The bytes of torch.cuda.get_rng_state(): the seed, then the offset, each little-endian.
  std::array<uint8_t, 16> get_state() const;
  std::vector<uint8_t> state_bytes() const override;
  /// Takes those 16 bytes, or the 8 of a seed alone.
  void set_state(std::span<const uint8_t> state) override;

 private:
  friend class detail::torch_cuda::GeneratorLease;

  Stream stream_;
};

}  // namespace samebits
