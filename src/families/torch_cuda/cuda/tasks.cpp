#include "families/torch_cuda/tasks.hpp"

#include <algorithm>
#include <vector>

#include "families/torch_cuda/cuda/kernels.hpp"

namespace samebits::detail::torch_cuda {
namespace {

/// Launches the FillRowsKernel of a distribution. It returns false if there is none.
template <class DistributionType>
bool launch_rows(cuda::Queue queue, const RowRange& range, const DistributionType& distribution,
                 int64_t items) {
  bool launched = false;
  with_unsigned_type(item_size(distribution.dtype), [&]<class T>(T) {
    const auto consider = [&]<int Lanes> {
      if constexpr (has_rows_kernel<DistributionType, T, Lanes>()) {
        if (distribution.lanes != Lanes) return;
        CudaKernels::launch(queue, FillRowsKernel<DistributionType, T, Lanes>{range, distribution},
                            items);
        launched = true;
      }
    };
    consider.template operator()<2>();
    consider.template operator()<4>();
  });
  return launched;
}

void launch_fill(cuda::Queue queue, const FillPlan& plan, const Tensor& out) {
  const auto anywhere = [&] {
    std::visit(
        [&]<class DistributionType>(const DistributionType& concrete) {
          CudaKernels::launch(
              queue, FillAnywhereKernel<DistributionType>{plan, concrete, Elements::of(out)},
              out.size());
        },
        plan.distribution);
  };
  if (!plan.region.is_one_run() || !out.is_contiguous() || plan.cursor.offset % 4 != 0) {
    return anywhere();
  }
  const int size = item_size(out.dtype());
  const int64_t per_pack = 16 / size;
  for (int64_t begin = plan.region.base, last = begin + out.size(); begin < last;) {
    const Piece piece = plan.layout.piece(begin);
    const int64_t end = std::min(last, piece.end());
    // Within one row only the threads of the range are needed; otherwise all, for each call.
    const Slot from = piece.slot(begin);
    const Slot to = piece.slot(end - 1);
    const bool one_row = from.call == to.call && from.lane == to.lane;
    const int64_t first_pack = (from.call * piece.threads + (one_row ? from.thread : 0)) / per_pack;
    const int64_t last_pack =
        (to.call * piece.threads + (one_row ? to.thread : piece.threads - 1)) / per_pack;
    const RowRange range{plan.cursor_of(piece),
                         piece,
                         begin,
                         end,
                         first_pack,
                         cuda::bytes_of(out) + (begin - plan.region.base) * size};
    const auto rows = [&](const auto& concrete) {
      return launch_rows(queue, range, concrete, last_pack - first_pack + 1);
    };
    if (!std::visit(rows, plan.distribution)) return anywhere();
    begin = end;
  }
}

void sort_rows(cuda::Queue queue, SortEntry* entries, int64_t rows, int64_t count) {
  for (int64_t run = 1; run < count; run *= 2) {
    CudaKernels::launch(queue, SortStepKernel{entries, count, 2 * run - 1}, rows * count);
    for (int64_t gap = run / 2; gap > 0; gap /= 2)
      CudaKernels::launch(queue, SortStepKernel{entries, count, gap}, rows * count);
  }
}

/// Whether the RowVerdict of every row lets it be drawn from.
bool accepts(cuda::Queue queue, const Tensor& verdicts) {
  std::vector<RowVerdict> rows(verdicts.size() / sizeof(RowVerdict));
  cuda::driver().transfer(verdicts.data(), rows.data(), verdicts.size(), queue);
  return std::all_of(rows.begin(), rows.end(), [](const RowVerdict& row) {
    return row.any_positive != 0 && row.any_refused == 0;
  });
}

}  // namespace

void Fill::on_cuda(cuda::Queue queue) const {
  launch_fill(queue, plan, out);
  if (!moments.empty()) ApplyMoments{moments[0], moments[1], out}.on_cuda(queue);
}

void TensorBernoulli::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(
      queue, TensorBernoulliKernel{cursor, region, Elements::of(p), Elements::of(out)}, out.size());
}

void Permute::on_cuda(cuda::Queue queue) const {
  auto* sorted = static_cast<SortEntry*>(entries.data());
  const int64_t count = plan.count;
  CudaKernels::launch(queue, RankKeysKernel{plan, Elements::of(keys), sorted}, count);
  sort_rows(queue, sorted, 1, count);
  CudaKernels::launch(queue, ShuffleTiesKernel{plan, sorted}, count);
  CudaKernels::launch(queue, StorePositionsKernel{sorted, Elements::of(out)}, count);
}

void Sample::on_cuda(cuda::Queue queue) const {
  const auto launch = [&]<class SamplerType>(const SamplerType& concrete) {
    SampleKernel<SamplerType> kernel{concrete, cursor, {}, Elements::of(out), out.size()};
    std::transform(parameters.begin(), parameters.end(), kernel.parameters, Elements::of);
    CudaKernels::launch(queue, kernel, concrete.threads(out.size()));
  };
  std::visit(launch, sampler);
}

bool MultinomialTopk::on_cuda(cuda::Queue queue) const {
  const Tensor memory = cuda::scratch(queue, {weights.size() * int64_t{sizeof(SortEntry)}});
  const Tensor verdicts = cuda::scratch(queue, {plan.rows * int64_t{sizeof(RowVerdict)}});
  auto* entries = static_cast<SortEntry*>(memory.data());
  Zero{verdicts}.on_cuda(queue);
  CudaKernels::launch(queue,
                      ScoreWeightsKernel{plan, Elements::of(weights), entries,
                                         static_cast<RowVerdict*>(verdicts.data())},
                      weights.size());
  if (!accepts(queue, verdicts)) return false;
  if (plan.samples > 1) sort_rows(queue, entries, plan.rows, plan.columns);
  for (int64_t length = plan.columns; plan.samples == 1 && length > 1; length -= length / 2)
    CudaKernels::launch(queue, KeepBetterKernel{entries, plan.columns, length},
                        plan.rows * (length / 2));
  CudaKernels::launch(
      queue, StoreWinnersKernel{entries, plan.columns, plan.samples, Elements::of(out)}, plan.rows);
  return true;
}

bool MultinomialCdf::on_cuda(cuda::Queue queue) const {
  const Tensor memory = cuda::scratch(queue, {2 * weights.size() * int64_t{sizeof(double)}});
  const Tensor verdicts = cuda::scratch(queue, {plan.rows * int64_t{sizeof(RowVerdict)}});
  auto* sums = static_cast<double*>(memory.data());
  with_float_type(weights.dtype(), [&]<DType Type> {
    CudaKernels::launch(queue,
                        PrepareCdfKernel<Type>{plan, Elements::of(weights), sums,
                                               static_cast<RowVerdict*>(verdicts.data())},
                        plan.rows);
  });
  if (!accepts(queue, verdicts)) return false;
  CudaKernels::launch(queue, SearchCdfKernel{plan, weights.dtype(), sums, Elements::of(out)},
                      out.size());
  return true;
}

void AttentionMask::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(queue, AttentionMaskKernel{plan, cuda::bytes_of(mask)}, mask.size());
}

void DrawMask::on_cuda(cuda::Queue queue) const {
  CudaKernels::launch(queue, DrawMaskKernel{MaskSource::of(plan), cuda::bytes_of(mask)},
                      mask.size());
}

void Dropout::on_cuda(cuda::Queue queue) const {
  with_float_type(x.dtype(), [&]<DType Type> {
    CudaKernels::launch(queue,
                        DropoutKernel<Type>{{MaskSource::of(plan), cuda::bytes_of(mask)},
                                            cuda::Product::of(x, y, scale)},
                        mask.size());
  });
}

}  // namespace samebits::detail::torch_cuda
