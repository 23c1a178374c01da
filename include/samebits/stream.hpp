#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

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

/// A place in the random stream of one GPU model under one PyTorch release.
struct Stream {
  Seed seed{};
  /// PyTorch's Philox offset: the 32-bit words that each GPU thread has used.
  uint64_t offset = 0;
  /// A name from gpus(), what torch.cuda.get_device_name() prints, or "SMSxTHREADS". It may be
  /// empty for at most 16,384 draws, where all listed GPUs agree.
  std::string gpu{};
  /// From "2.1" to "2.10". A patch number and a suffix, as in "2.10.0+cu128", are ignored.
  std::string torch_version = kDefaultTorchVersion;
};

struct Gpu {
  std::string_view name;
  int sms;
  int threads_per_sm;
};

/// The GPUs that are known by name.
SAMEBITS_API std::span<const Gpu> gpus();

/// The GPU that a Stream's `gpu` means. The name is empty for "SMSxTHREADS".
SAMEBITS_API Gpu find_gpu(std::string_view name);

}  // namespace samebits
