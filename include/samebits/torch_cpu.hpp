#pragma once

// PyTorch's CPU random stream, as a named kind of machine draws it, on any host.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "samebits/random.hpp"

namespace samebits::detail::cpu_stream {
class Turn;
struct Shared;
}  // namespace samebits::detail::cpu_stream

namespace samebits::torch_cpu {

inline constexpr size_t kStateBytes = 5056;

/// torch.Generator("cpu"). Its methods take the arguments of samebits::Generator's, and tensors on
/// the CPU. The stream is serial, so a region saves the memory of the whole but not all its time. A
/// call that fails leaves the state as it was. Threads may share one, and then take turns.
class SAMEBITS_API Generator {
 public:
  /// `cpu` is "x86" (with AVX2 or AVX-512), "arm" or "x86-baseline", each under Linux.
  explicit Generator(Seed seed, std::string cpu = "x86",
                     std::string torch_version = kDefaultTorchVersion);
  Generator(const Generator& other);
  Generator& operator=(const Generator& other);
  ~Generator();

  // <generated CPU methods>
  Tensor normal(const Shape& shape, const NormalOptions& options = {});
  Tensor uniform(const Shape& shape, const UniformOptions& options = {});
  Tensor randint(const Shape& shape, std::optional<int64_t> low, std::optional<int64_t> high,
                 const RandintOptions& options = {});
  Tensor bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options = {});
  Tensor randperm(int64_t n, const RandpermOptions& options = {});
  DropoutResult dropout(const Tensor& x, double p, const DropoutOptions& options = {});
  Tensor exponential(const Shape& shape, const ExponentialOptions& options = {});
  Tensor multinomial(const Tensor& weights, const MultinomialOptions& options = {});
  // </generated>
  /// Tensor.normal_ on a tensor that is not contiguous, such as a channels_last one. PyTorch draws
  /// that by another method, and in the order of its memory.
  Tensor strided_normal(const Shape& shape, const NormalOptions& options = {});

  uint64_t seed() const;
  const std::string& cpu() const;
  const std::string& torch_version() const;

  /// Only the low 32 bits decide the numbers, as in PyTorch.
  void manual_seed(Seed seed);

  /// Passes over 32-bit words, of which a float32 uniform takes one.
  Generator& skip(uint64_t words);

  /// The bytes of torch.get_rng_state().
  std::array<uint8_t, kStateBytes> get_state() const;
  void set_state(std::span<const uint8_t> state);

 private:
  friend class detail::cpu_stream::Turn;

  std::unique_ptr<detail::cpu_stream::Shared> shared_;
};

}  // namespace samebits::torch_cpu
