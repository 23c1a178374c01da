#pragma once

// PyTorch's CUDA random functions. Each gives the bits that the GPU named in the Stream draws.
//
// Options that they share:
//   region  Compute only this part of the tensor, at a cost in proportion to the part.
//   out     Write here, in any layout. It must have the result's shape and dtype.

#include <cstdint>
#include <optional>
#include <utility>

#include "samebits/stream.hpp"
#include "samebits/tensor.hpp"

namespace samebits {

/// A number, or a float tensor that broadcasts to the whole shape. Rank 0 counts as a number.
struct Operand {
  Operand(double value) : number(value) {}
  Operand(Tensor value) : tensor(std::move(value)) {}

  double number = 0;
  Tensor tensor;
};

struct NormalOptions {
  Operand mean = 0.0;
  Operand std = 1.0;
  DType dtype = DType::Float32;
  Region region{};
  Tensor out{};
  Execution execution{};
};

/// torch.randn and torch.normal.
SAMEBITS_API Tensor normal(const Shape& shape, const Stream& stream,
                           const NormalOptions& options = {});

struct UniformOptions {
  double low = 0.0;
  double high = 1.0;
  DType dtype = DType::Float32;
  Region region{};
  Tensor out{};
  Execution execution{};
};

/// torch.rand and Tensor.uniform_: values in [low, high).
SAMEBITS_API Tensor uniform(const Shape& shape, const Stream& stream,
                            const UniformOptions& options = {});

struct RandintOptions {
  DType dtype = DType::Int64;
  Region region{};
  Tensor out{};
  Execution execution{};
};

/// torch.randint: integers in [low, high). Without high it is Tensor.random_(low, None), and
/// without either bound Tensor.random_().
SAMEBITS_API Tensor randint(const Shape& shape, std::optional<int64_t> low,
                            std::optional<int64_t> high, const Stream& stream,
                            const RandintOptions& options = {});

struct BernoulliOptions {
  DType dtype = DType::Bool;
  Region region{};
  Tensor out{};
  Execution execution{};
};

/// Tensor.bernoulli_: 1 with probability p, else 0. A tensor p needs no GPU name at any size.
SAMEBITS_API Tensor bernoulli(const Shape& shape, const Operand& p, const Stream& stream,
                              const BernoulliOptions& options = {});

struct RandpermOptions {
  DType dtype = DType::Int64;
  Execution execution{};
};

/// torch.randperm.
SAMEBITS_API Tensor randperm(int64_t n, const Stream& stream, const RandpermOptions& options = {});

}  // namespace samebits
