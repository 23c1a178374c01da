#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "samebits/export.h"

namespace samebits {

inline constexpr const char* kDefaultTorchVersion = "2.10";

/// A seed from -2^63 to 2^64-1. A negative one is its two's complement, as in PyTorch.
struct Seed {
  uint64_t bits = 0;

  constexpr Seed() = default;
  template <std::integral T>
  constexpr Seed(T value) : bits(static_cast<uint64_t>(value)) {}
};

/// A position in the random stream of one GPU model under one PyTorch release.
struct Stream {
  Seed seed{};
  /// PyTorch's Philox offset: the 32-bit words that each GPU thread has used.
  uint64_t offset = 0;
  /// A name from gpus(), what torch.cuda.get_device_name() prints, or a geometry such as "108x2048"
  /// or "108x2048,8.0". It may be empty for at most 16,384 values, and then stands for every card
  /// that holds at least 16,384 threads. Twelve small cards, such as the T400, hold fewer.
  std::string gpu{};
  /// One of torch_versions(), which a patch number and a suffix may follow: "2.10.0+cu128".
  std::string torch_version = kDefaultTorchVersion;
};

/// The PyTorch releases whose rules are known, oldest first.
SAMEBITS_API const std::vector<std::string>& torch_versions();

/// A compute capability, such as 8.0.
struct Capability {
  int major;
  int minor;

  friend auto operator<=>(const Capability&, const Capability&) = default;
};

struct Gpu {
  std::string_view name;
  int sms;
  int threads_per_sm;
  /// None for a geometry that gives none. Only the choice of an attention back end needs it.
  std::optional<Capability> capability{};
};

/// The GPUs that are known by name.
SAMEBITS_API std::span<const Gpu> gpus();

/// The GPU that a Stream's `gpu` means. The name is empty for a geometry.
SAMEBITS_API Gpu find_gpu(std::string_view name);

}  // namespace samebits
