#pragma once

#include <span>

#include "streams/bucketize.hpp"
#include "streams/masks.hpp"
#include "streams/paddle/sequence_mask.hpp"
#include "streams/tfjs/dropout.hpp"
#include "streams/torch_cuda/attention.hpp"
#include "streams/torch_cuda/multinomial.hpp"
#include "streams/torch_cuda/permutation.hpp"
#include "streams/torch_cuda/plans.hpp"
#include "streams/torch_cuda/samplers.hpp"

namespace samebits::detail {

/// Normal's mean or std: a tensor of the result's shape, or else a number.
struct Moment {
  Tensor tensor;
  double number = 0;
};

/// One search. The boundaries are contiguous, aligned, sorted and on the CPU.
struct Feature {
  Tensor values;
  Tensor boundaries;
  Tensor out;
};

/// What a device does for the operators. It trusts its arguments: tensors are on the device,
/// inputs are expanded to the output's shape, and packed masks are contiguous. Any may be empty.
class Backend {
 public:
  virtual void fill(const FillPlan& plan, const Tensor& out) const = 0;
  /// In place, on standard normals.
  virtual void apply_moments(const Moment& mean, const Moment& std, const Tensor& out) const = 0;
  /// Those two in turn, which a back end may do in one pass.
  virtual void fill_with_moments(const FillPlan& plan, const Moment& mean, const Moment& std,
                                 const Tensor& out) const {
    fill(plan, out);
    apply_moments(mean, std, out);
  }
  virtual void bernoulli(const Cursor& cursor, const IndexMap& region, const Tensor& p,
                         const Tensor& out) const = 0;
  /// `entries` is room for plan.count of SortEntry. `out` is contiguous and aligned.
  virtual void permute(const PermutationPlan& plan, const Tensor& keys, const Tensor& entries,
                       const Tensor& out) const = 0;
  virtual void sample_each(Sampler sampler, const Cursor& cursor, const Tensor& parameters,
                           const Tensor& out) const = 0;
  /// These two alone check their input, since a pass of its own would double their time. They
  /// return false, with nothing written, for a row that PyTorch refuses.
  virtual bool race(const RacePlan& plan, const Tensor& weights, const Tensor& out) const = 0;
  virtual bool search(const SearchPlan& plan, const Tensor& weights, const Tensor& out) const = 0;

  virtual void attention_mask(const AttentionPlan& plan, const Tensor& mask) const = 0;
  virtual void draw_mask(const MaskPlan& plan, const Tensor& mask) const = 0;
  /// draw_mask and apply_mask in one pass, for one draw an element.
  virtual void dropout(const MaskPlan& plan, double scale, const Tensor& x, const Tensor& y,
                       const Tensor& mask) const = 0;
  /// `bits` takes each position of x to its bit of the mask.
  virtual void apply_mask(const Tensor& mask, const IndexMap& bits, double scale, const Tensor& x,
                          const Tensor& y) const = 0;
  /// In place: adds one number where the bit is set, and the other where it is not.
  virtual void shift_by_mask(const Tensor& mask, const IndexMap& bits, double kept, double dropped,
                             const Tensor& y) const = 0;
  /// From contiguous bools.
  virtual void pack_mask(const Tensor& flags, const Tensor& mask) const = 0;
  virtual void unpack_mask(const Tensor& mask, const Tensor& out) const = 0;
  virtual void constant_mask(bool kept, int64_t count, const Tensor& mask) const = 0;
  virtual void tfjs_dropout(const TfjsPlan& plan, const IndexMap& draws, const Tensor& x,
                            const Tensor& y) const = 0;

  virtual void bucketize(const BucketRule& rule, std::span<const Feature> features) const = 0;
  virtual void sequence_mask(const Tensor& lengths, int32_t maxlen, const Tensor& out) const = 0;

  /// Between tensors of one dtype.
  virtual void copy(const Tensor& from, const Tensor& to) const = 0;
  virtual void zero(const Tensor& out) const = 0;
  /// The first position of a float tensor that holds NaN or lies outside [low, high], or its size.
  virtual int64_t first_outside(const Tensor& x, double low, double high) const = 0;

 protected:
  ~Backend() = default;
};

}  // namespace samebits::detail
