#pragma once

// PyTorch's CPU random stream, as a named kind of machine draws it, on any host.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "samebits/generator_base.hpp"
#include "samebits/torch_common.hpp"

namespace samebits::detail::torch_cpu {
class GeneratorLease;
struct SharedState;
}  // namespace samebits::detail::torch_cpu

namespace samebits::torch_cpu {

inline constexpr size_t kStateBytes = 5056;

/// torch.Generator("cpu"). Its methods take the arguments of samebits::Generator's, and tensors on
/// the CPU. The stream is serial, so a region saves the memory of the whole but not all its time. A
/// call that fails leaves the state as it was. Threads may share one, and then draw one at a time.
class SAMEBITS_API Generator : public GeneratorBase {
 public:
  static constexpr std::string_view kStream = "CPU";

  /// `cpu` is "x86" (with AVX2 or AVX-512), "arm" or "x86-baseline", each under Linux.
  explicit Generator(Seed seed, std::string cpu = "x86",
                     std::string torch_version = kDefaultTorchVersion);
  Generator(const Generator& other);
  Generator& operator=(const Generator& other);
  ~Generator() override;

#include "samebits/generated/torch_cpu_methods.inc"

  std::string_view stream() const override { return kStream; }
  uint64_t seed() const override;
  const std::string& cpu() const;
  const std::string& torch_version() const;

  /// Only the low 32 bits decide the numbers, as in PyTorch.
  void manual_seed(Seed seed) override;

  /// Passes over 32-bit words, of which a float32 uniform takes one. At most 2^38 in one call.
  Generator& skip(uint64_t words);

  /// The bytes of torch.get_rng_state().
  std::array<uint8_t, kStateBytes> get_state() const;
  std::vector<uint8_t> state_bytes() const override;
  void set_state(std::span<const uint8_t> state) override;

 private:
  friend class detail::torch_cpu::GeneratorLease;
  std::unique_ptr<detail::torch_cpu::SharedState> shared_;
};

}  // namespace samebits::torch_cpu
