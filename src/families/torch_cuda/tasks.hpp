#pragma once

// This family's tasks, as exec/tasks.hpp describes them. cpu/ and cuda/ carry them out.

#include <span>

#include "exec/tasks.hpp"
#include "families/torch_cuda/attention.hpp"
#include "families/torch_cuda/generated/samplers.hpp"
#include "families/torch_cuda/multinomial.hpp"
#include "families/torch_cuda/permutation.hpp"
#include "families/torch_cuda/plans.hpp"

namespace samebits::detail::torch_cuda {

/// Fills `out` with a distribution. cpu/fill.cpp has on_cpu(), and cuda/tasks.cpp on_cuda().
struct Fill {
  const FillPlan& plan;
  const Tensor& out;
  /// Nothing, or the mean and the std to apply after the fill, as ApplyMoments does.
  std::span<const NumberOrTensor> moments{};

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// bernoulli with a tensor p.
struct TensorBernoulli {
  Cursor cursor;
  /// Takes each position of `out` to its index in the whole tensor.
  const IndexMap& region;
  const Tensor& p;
  const Tensor& out;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// Sorts positions by their keys, and shuffles those with equal keys.
struct Permute {
  const PermutationPlan& plan;
  const Tensor& keys;
  /// Room for plan.count of SortEntry.
  const Tensor& entries;
  /// The result, which is contiguous and aligned.
  const Tensor& out;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// Draws a sampler's value for each place of its parameters.
struct Sample {
  const AnySampler& sampler;
  Cursor cursor;
  std::span<const Tensor> parameters;
  const Tensor& out;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

// Only the two multinomial tasks check their input, since a separate pass would double their time.
// They return false, with nothing written, for a row that PyTorch refuses.

struct MultinomialTopk {
  const TopkPlan& plan;
  const Tensor& weights;
  const Tensor& out;

  bool on_cpu() const;
  bool on_cuda(cuda::Queue queue) const;
};

struct MultinomialCdf {
  const CdfPlan& plan;
  const Tensor& weights;
  const Tensor& out;

  bool on_cpu() const;
  bool on_cuda(cuda::Queue queue) const;
};

struct AttentionMask {
  const AttentionPlan& plan;
  const Tensor& mask;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// Draws fused dropout's mask.
struct DrawMask {
  const MaskPlan& plan;
  const Tensor& mask;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

/// DrawMask and ApplyMask in one pass, where each element has its own draw.
struct Dropout {
  const MaskPlan& plan;
  double scale;
  const Tensor& x;
  const Tensor& y;
  const Tensor& mask;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

}  // namespace samebits::detail::torch_cuda
