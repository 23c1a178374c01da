#pragma once

// A task is one step of an operator, once its arguments are checked. It is a struct of its inputs
// and outputs, with one function for each back end, and Call::run picks between the two.
//
// A task trusts its members: tensors are on the device, inputs are expanded to the output's shape,
// and packed masks are contiguous. Any tensor may be empty. On CUDA, a task waits for the stream
// only if it returns a value.
//
// These are the tasks that belong to no family.

#include "core/index_map.hpp"
#include "core/packed_mask.hpp"
#include "exec/cuda/driver.hpp"

namespace samebits::detail {

/// A parameter of a draw: a tensor of the result's shape or, if that is undefined, a number.
struct NumberOrTensor {
  Tensor tensor;
  double number = 0;
};

/// Copies between tensors of one dtype.
struct Copy {
  const Tensor& from;
  const Tensor& to;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

struct Zero {
  const Tensor& out;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// Gives the first position of a float tensor that holds NaN or lies outside [low, high], or else
/// the tensor's size.
struct FindOutside {
  const Tensor& x;
  double low;
  double high;

  int64_t on_cpu() const;
  int64_t on_cuda(cuda::Queue queue) const;
};

/// Scales and shifts standard normals in place, as apply_moments() does.
struct ApplyMoments {
  const NumberOrTensor& mean;
  const NumberOrTensor& std;
  const Tensor& out;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// y = x times a mask times a scale.
struct ApplyMask {
  const Tensor& mask;
  /// Takes each position of x to its bit of the mask.
  const IndexMap& bits;
  double scale;
  const Tensor& x;
  const Tensor& y;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// Adds `kept` to y where its bit of the mask is set, and `dropped` where it is not.
struct ShiftByMask {
  const Tensor& mask;
  const IndexMap& bits;
  double kept;
  double dropped;
  const Tensor& y;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// Packs contiguous bools.
struct PackMask {
  const Tensor& flags;
  const Tensor& mask;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

struct UnpackMask {
  const Tensor& mask;
  const Tensor& out;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// Writes a mask of `count` equal bits.
struct ConstantMask {
  bool kept;
  int64_t count;
  const Tensor& mask;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

}  // namespace samebits::detail
