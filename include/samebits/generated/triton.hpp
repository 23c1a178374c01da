// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

// Include samebits/triton.hpp, which has the types that this needs.

namespace samebits::triton {

struct Options {
  /// Where the result goes. It must have the result's shape and dtype.
  Tensor out{};
  Execution execution{};
};

/// Triton's tl.rand: float32 in [0, 1).
///   seed: From -2**63 to 2**64 - 1.
///   offsets: Integers of any dtype, or a range. The result has their shape.
SAMEBITS_API Tensor rand(Seed seed, const Offsets& offsets, const Options& options = {});

/// Triton's tl.randn: standard normal float32.
///   seed: From -2**63 to 2**64 - 1.
///   offsets: Integers of any dtype, or a range. The result has their shape.
SAMEBITS_API Tensor randn(Seed seed, const Offsets& offsets, const Options& options = {});

/// Triton's tl.randint: 32 random bits as uint32.
///   seed: From -2**63 to 2**64 - 1.
///   offsets: Integers of any dtype, or a range. The result has their shape.
SAMEBITS_API Tensor randint(Seed seed, const Offsets& offsets, const Options& options = {});

struct Options4x {
  /// Where the 4 results go. Each must have its result's shape and dtype.
  std::vector<Tensor> out{};
  Execution execution{};
};

/// Triton's tl.rand4x: four results of float32 in [0, 1).
///   seed: From -2**63 to 2**64 - 1.
///   offsets: Integers of any dtype, or a range. The result has their shape.
SAMEBITS_API std::array<Tensor, 4> rand4x(Seed seed, const Offsets& offsets,
                                          const Options4x& options = {});

/// Triton's tl.randn4x: four results of standard normal float32.
///   seed: From -2**63 to 2**64 - 1.
///   offsets: Integers of any dtype, or a range. The result has their shape.
SAMEBITS_API std::array<Tensor, 4> randn4x(Seed seed, const Offsets& offsets,
                                           const Options4x& options = {});

/// Triton's tl.randint4x: four results of 32 random bits as uint32.
///   seed: From -2**63 to 2**64 - 1.
///   offsets: Integers of any dtype, or a range. The result has their shape.
SAMEBITS_API std::array<Tensor, 4> randint4x(Seed seed, const Offsets& offsets,
                                             const Options4x& options = {});

}  // namespace samebits::triton
