// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

// Include samebits/torch_common.hpp, which has the types that this needs.

namespace samebits {

struct NormalOptions {
  /// A number, or a float tensor that broadcasts to the shape.
  Operand mean = 0.0;
  /// A number, or a float tensor that broadcasts to the shape; at least 0.
  Operand std = 1.0;
  DType dtype = DType::Float32;
  /// Slices with step 1. Only that part is computed, at the cost of the part.
  Region region{};
  /// Where the result goes. It must have the result's shape and dtype.
  Tensor out{};
  Execution execution{};
};

struct UniformOptions {
  /// The lowest value.
  double low = 0.0;
  /// The value that all are below.
  double high = 1.0;
  DType dtype = DType::Float32;
  /// Slices with step 1. Only that part is computed, at the cost of the part.
  Region region{};
  /// Where the result goes. It must have the result's shape and dtype.
  Tensor out{};
  Execution execution{};
};

struct RandintOptions {
  DType dtype = DType::Int64;
  /// Slices with step 1. Only that part is computed, at the cost of the part.
  Region region{};
  /// Where the result goes. It must have the result's shape and dtype.
  Tensor out{};
  Execution execution{};
};

struct BernoulliOptions {
  DType dtype = DType::Bool;
  /// Slices with step 1. Only that part is computed, at the cost of the part.
  Region region{};
  /// Where the result goes. It must have the result's shape and dtype.
  Tensor out{};
  Execution execution{};
};

struct RandpermOptions {
  DType dtype = DType::Int64;
  Execution execution{};
  /// Where the result goes. It must have the result's shape and dtype.
  Tensor out{};
};

struct DropoutOptions {
  /// Draw for a tensor of this shape and broadcast it to x. At equal rank, None or -1 takes x's
  /// size. PyTorch's dropout2d is feature_dropout, which draws in another way.
  std::optional<Shape> noise_shape{};
  /// With a region, says that x is that part of a tensor of this shape.
  std::optional<Shape> global_shape{};
  /// The part of global_shape that x is, in slices with step 1.
  Region region{};
  /// The order of the axes in PyTorch's memory, as Tensor.dim_order() gives it.
  std::optional<Shape> dim_order{};
  /// The tensor's storage_offset() in PyTorch.
  int64_t storage_offset = 0;
  /// Where y goes. It may be x, but on CUDA PyTorch's inplace=True is inplace_dropout.
  Tensor out{};
  Execution execution{};
};

struct ExponentialOptions {
  /// One over the mean; above 0.
  double rate = 1.0;
  DType dtype = DType::Float32;
  /// Slices with step 1. Only that part is computed, at the cost of the part.
  Region region{};
  /// Where the result goes. It must have the result's shape and dtype.
  Tensor out{};
  Execution execution{};
};

struct MultinomialOptions {
  /// How many indices to draw from each row.
  int64_t num_samples = 1;
  /// Whether an index may be drawn again.
  bool replacement = false;
  /// The order of the axes in PyTorch's memory, as Tensor.dim_order() gives it.
  std::optional<Shape> dim_order{};
  /// Where the result goes. It must have the result's shape and dtype.
  Tensor out{};
  Execution execution{};
};

}  // namespace samebits
