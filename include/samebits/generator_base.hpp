#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "samebits/stream.hpp"

namespace samebits {

/// What every generator has. Calls by name and the C interface take a generator as this.
class SAMEBITS_API GeneratorBase {
 public:
  virtual ~GeneratorBase() = default;

  /// The stream that it draws from, such as "CUDA", as Schema::stream names it.
  virtual std::string_view stream() const = 0;
  virtual uint64_t seed() const = 0;
  /// Goes to the start of this seed's stream.
  virtual void manual_seed(Seed seed) = 0;
  /// The state, in the bytes in which its framework stores it.
  virtual std::vector<uint8_t> state_bytes() const = 0;
  virtual void set_state(std::span<const uint8_t> state) = 0;
};

}  // namespace samebits
