#pragma once

#include "streams/backend.hpp"

namespace samebits::detail {

/// Each member cuts its work into runs for the threads, and the runs into blocks for the kernels.
class CpuBackend final : public Backend {
 public:
  // fill.cpp
  void fill(const FillPlan& plan, const Tensor& out) const override;
  void fill_with_moments(const FillPlan& plan, const Moment& mean, const Moment& std,
                         const Tensor& out) const override;
  // moments.cpp
  void apply_moments(const Moment& mean, const Moment& std, const Tensor& out) const override;
  // bernoulli.cpp
  void bernoulli(const Cursor& cursor, const IndexMap& region, const Tensor& p,
                 const Tensor& out) const override;
  // permutation.cpp
  void permute(const PermutationPlan& plan, const Tensor& keys, const Tensor& entries,
               const Tensor& out) const override;
  // samplers.cpp
  void sample_each(Sampler sampler, const Cursor& cursor, const Tensor& parameters,
                   const Tensor& out) const override;
  // race.cpp
  bool race(const RacePlan& plan, const Tensor& weights, const Tensor& out) const override;
  // search.cpp
  bool search(const SearchPlan& plan, const Tensor& weights, const Tensor& out) const override;
  // attention.cpp
  void attention_mask(const AttentionPlan& plan, const Tensor& mask) const override;
  // dropout.cpp
  void draw_mask(const MaskPlan& plan, const Tensor& mask) const override;
  void dropout(const MaskPlan& plan, double scale, const Tensor& x, const Tensor& y,
               const Tensor& mask) const override;
  // masks.cpp
  void apply_mask(const Tensor& mask, const IndexMap& bits, double scale, const Tensor& x,
                  const Tensor& y) const override;
  void shift_by_mask(const Tensor& mask, const IndexMap& bits, double kept, double dropped,
                     const Tensor& y) const override;
  void pack_mask(const Tensor& flags, const Tensor& mask) const override;
  void unpack_mask(const Tensor& mask, const Tensor& out) const override;
  void constant_mask(bool kept, int64_t count, const Tensor& mask) const override;
  // tfjs_dropout.cpp
  void tfjs_dropout(const TfjsPlan& plan, const IndexMap& draws, const Tensor& x,
                    const Tensor& y) const override;
  // bucketize.cpp
  void bucketize(const BucketRule& rule, std::span<const Feature> features) const override;
  // sequence_mask.cpp
  void sequence_mask(const Tensor& lengths, int32_t maxlen, const Tensor& out) const override;
  // elementwise.cpp
  void copy(const Tensor& from, const Tensor& to) const override;
  void zero(const Tensor& out) const override;
  int64_t first_outside(const Tensor& x, double low, double high) const override;
};

}  // namespace samebits::detail
