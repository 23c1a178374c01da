#pragma once

#include "cuda/driver.hpp"
#include "streams/backend.hpp"

namespace samebits::detail {

/// Each member picks kernels and puts them on the queue. Only those that return a value,
/// and bucketize, wait.
class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(cuda::Queue queue) : queue_(queue) {}

  void fill(const FillPlan& plan, const Tensor& out) const override;
  void apply_moments(const Moment& mean, const Moment& std, const Tensor& out) const override;
  void bernoulli(const Cursor& cursor, const IndexMap& region, const Tensor& p,
                 const Tensor& out) const override;
  void permute(const PermutationPlan& plan, const Tensor& keys, const Tensor& entries,
               const Tensor& out) const override;
  void sample_each(Sampler sampler, const Cursor& cursor, const Tensor& parameters,
                   const Tensor& out) const override;
  bool race(const RacePlan& plan, const Tensor& weights, const Tensor& out) const override;
  bool search(const SearchPlan& plan, const Tensor& weights, const Tensor& out) const override;
  void attention_mask(const AttentionPlan& plan, const Tensor& mask) const override;
  void draw_mask(const MaskPlan& plan, const Tensor& mask) const override;
  void dropout(const MaskPlan& plan, double scale, const Tensor& x, const Tensor& y,
               const Tensor& mask) const override;
  void apply_mask(const Tensor& mask, const IndexMap& bits, double scale, const Tensor& x,
                  const Tensor& y) const override;
  void shift_by_mask(const Tensor& mask, const IndexMap& bits, double kept, double dropped,
                     const Tensor& y) const override;
  void pack_mask(const Tensor& flags, const Tensor& mask) const override;
  void unpack_mask(const Tensor& mask, const Tensor& out) const override;
  void constant_mask(bool kept, int64_t count, const Tensor& mask) const override;
  void tfjs_dropout(const TfjsPlan& plan, const IndexMap& draws, const Tensor& x,
                    const Tensor& y) const override;
  void bucketize(const BucketRule& rule, std::span<const Feature> features) const override;
  void sequence_mask(const Tensor& lengths, int32_t maxlen, const Tensor& out) const override;
  void copy(const Tensor& from, const Tensor& to) const override;
  void zero(const Tensor& out) const override;
  int64_t first_outside(const Tensor& x, double low, double high) const override;

 private:
  template <class Kernel>
  void launch(const Kernel& kernel, int64_t items) const;
  Tensor scratch(int64_t bytes) const;
  void sort_rows(SortEntry* entries, int64_t rows, int64_t count) const;
  /// Whether the RowVerdict of every row lets it be drawn from.
  bool accepts(const Tensor& verdicts) const;

  cuda::Queue queue_;
};

}  // namespace samebits::detail
