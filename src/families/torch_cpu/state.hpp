#pragma once

// The state of PyTorch's CPU generator, and the bytes of torch.get_rng_state().

#include <optional>
#include <span>

#include "engines/mt19937.hpp"

namespace samebits::detail::torch_cpu {

struct State {
  static constexpr size_t kBytes = 5056;

  /// Only its low 32 bits seed the engine.
  uint64_t seed;
  Mt19937 engine;
  /// The second normal of a pair that was drawn one by one.
  std::optional<double> spare{};
  /// PyTorch's spare float32 normal. No operator here uses it, but the state's bytes keep it.
  std::optional<float> spare32{};

  static State seeded(uint64_t seed) {
    return {seed, Mt19937::seeded(static_cast<uint32_t>(seed))};
  }

  /// Throws for bytes that are no such state.
  static State decode(std::span<const uint8_t> bytes);
  std::array<uint8_t, kBytes> encode() const;
};

}  // namespace samebits::detail::torch_cpu
