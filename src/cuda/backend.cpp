#include "cuda/backend.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "cuda/job.hpp"

namespace samebits::detail {

using namespace cuda;

namespace {

uint8_t* bytes_of(const Tensor& tensor) { return static_cast<uint8_t*>(tensor.data()); }

/// The FillRows for a distribution, if Kernel has one.
template <class Kind>
std::optional<Kernel> rows_kernel(const RowRange& range, const Kind& distribution) {
  std::optional<Kernel> kernel;
  with_unsigned_type(item_size(distribution.dtype), [&]<class T>(T) {
    const auto consider = [&]<int Lanes> {
      if constexpr (has_rows_kernel<Kind, T, Lanes>()) {
        if (distribution.lanes == Lanes)
          kernel.emplace(FillRows<Kind, T, Lanes>{range, distribution});
      }
    };
    consider.template operator()<2>();
    consider.template operator()<4>();
  });
  return kernel;
}

}  // namespace

template <class Body>
void CudaBackend::launch(const Body& kernel, int64_t items) const {
  if (items > 0) driver().launch({kernel, items}, queue_);
}

Tensor CudaBackend::scratch(int64_t bytes) const {
  const std::shared_ptr<void> memory = driver().allocate(bytes, queue_, Lifetime::WithinTheCall);
  return {memory.get(), DType::UInt8, {bytes}, {1}, Device::cuda(queue_.device), memory};
}

void CudaBackend::fill(const FillPlan& plan, const Tensor& out) const {
  const auto anywhere = [&] {
    std::visit(
        [&]<class Kind>(const Kind& kind) {
          launch(FillAnywhere<Kind>{plan, kind, Elements::of(out)}, out.size());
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
                         bytes_of(out) + (begin - plan.region.base) * size};
    const std::optional<Kernel> kernel =
        std::visit([&](const auto& kind) { return rows_kernel(range, kind); }, plan.distribution);
    if (!kernel) return anywhere();
    launch(*kernel, last_pack - first_pack + 1);
    begin = end;
  }
}

void CudaBackend::apply_moments(const Moment& mean, const Moment& std, const Tensor& out) const {
  launch(ApplyMoments{{Elements::of(mean.tensor), mean.number},
                      {Elements::of(std.tensor), std.number},
                      Elements::of(out)},
         out.size());
}

void CudaBackend::bernoulli(const Cursor& cursor, const IndexMap& region, const Tensor& p,
                            const Tensor& out) const {
  launch(TensorBernoulli{cursor, region, Elements::of(p), Elements::of(out)}, out.size());
}

void CudaBackend::sort_rows(SortEntry* entries, int64_t rows, int64_t count) const {
  for (int64_t run = 1; run < count; run *= 2) {
    launch(SortStep{entries, count, 2 * run - 1}, rows * count);
    for (int64_t gap = run / 2; gap > 0; gap /= 2)
      launch(SortStep{entries, count, gap}, rows * count);
  }
}

void CudaBackend::permute(const PermutationPlan& plan, const Tensor& keys, const Tensor& entries,
                          const Tensor& out) const {
  auto* sorted = static_cast<SortEntry*>(entries.data());
  const int64_t count = plan.count;
  launch(RankKeys{plan, Elements::of(keys), sorted}, count);
  sort_rows(sorted, 1, count);
  launch(ShuffleTies{plan, sorted}, count);
  launch(StorePositions{sorted, Elements::of(out)}, count);
}

void CudaBackend::sample_each(Sampler sampler, const Cursor& cursor, const Tensor& parameters,
                              const Tensor& out) const {
  launch(SampleEach{sampler, cursor, Elements::of(parameters), Elements::of(out)}, out.size());
}

bool CudaBackend::accepts(const Tensor& verdicts) const {
  std::vector<RowVerdict> rows(verdicts.size() / sizeof(RowVerdict));
  driver().transfer(verdicts.data(), rows.data(), verdicts.size(), queue_);
  return std::all_of(rows.begin(), rows.end(), [](const RowVerdict& row) {
    return row.any_positive != 0 && row.any_refused == 0;
  });
}

bool CudaBackend::race(const RacePlan& plan, const Tensor& weights, const Tensor& out) const {
  const Tensor memory = scratch(weights.size() * int64_t{sizeof(SortEntry)});
  const Tensor verdicts = scratch(plan.rows * int64_t{sizeof(RowVerdict)});
  auto* entries = static_cast<SortEntry*>(memory.data());
  zero(verdicts);
  launch(
      ScoreWeights{plan, Elements::of(weights), entries, static_cast<RowVerdict*>(verdicts.data())},
      weights.size());
  if (!accepts(verdicts)) return false;
  if (plan.samples > 1) sort_rows(entries, plan.rows, plan.columns);
  for (int64_t length = plan.columns; plan.samples == 1 && length > 1; length -= length / 2)
    launch(KeepBetter{entries, plan.columns, length}, plan.rows * (length / 2));
  launch(StoreWinners{entries, plan.columns, plan.samples, Elements::of(out)}, plan.rows);
  return true;
}

bool CudaBackend::search(const SearchPlan& plan, const Tensor& weights, const Tensor& out) const {
  const Tensor memory = scratch(2 * weights.size() * int64_t{sizeof(double)});
  const Tensor verdicts = scratch(plan.rows * int64_t{sizeof(RowVerdict)});
  auto* sums = static_cast<double*>(memory.data());
  with_float_type(weights.dtype(), [&]<DType Type> {
    launch(PrepareSearch<Type>{plan, Elements::of(weights), sums,
                               static_cast<RowVerdict*>(verdicts.data())},
           plan.rows);
  });
  if (!accepts(verdicts)) return false;
  launch(SearchRows{plan, weights.dtype(), sums, Elements::of(out)}, out.size());
  return true;
}

void CudaBackend::attention_mask(const AttentionPlan& plan, const Tensor& mask) const {
  launch(AttentionMask{plan, bytes_of(mask)}, mask.size());
}

void CudaBackend::draw_mask(const MaskPlan& plan, const Tensor& mask) const {
  launch(DrawMask{MaskSource::of(plan), bytes_of(mask)}, mask.size());
}

void CudaBackend::dropout(const MaskPlan& plan, double scale, const Tensor& x, const Tensor& y,
                          const Tensor& mask) const {
  with_float_type(x.dtype(), [&]<DType Type> {
    launch(Dropout<Type>{{MaskSource::of(plan), bytes_of(mask)}, Product::of(x, y, scale)},
           mask.size());
  });
}

void CudaBackend::apply_mask(const Tensor& mask, const IndexMap& bits, double scale,
                             const Tensor& x, const Tensor& y) const {
  with_float_type(x.dtype(), [&]<DType Type> {
    launch(ApplyMask<Type>{{bytes_of(mask), bits, y.size()}, Product::of(x, y, scale)},
           ceil_div(y.size(), 8));
  });
}

void CudaBackend::shift_by_mask(const Tensor& mask, const IndexMap& bits, double kept,
                                double dropped, const Tensor& y) const {
  launch(ShiftByMask{bytes_of(mask), bits, kept, dropped, Elements::of(y)}, y.size());
}

void CudaBackend::pack_mask(const Tensor& flags, const Tensor& mask) const {
  launch(PackMask{bytes_of(flags), flags.size(), bytes_of(mask)}, mask.size());
}

void CudaBackend::unpack_mask(const Tensor& mask, const Tensor& out) const {
  launch(UnpackMask{bytes_of(mask), bytes_of(out)}, out.size());
}

void CudaBackend::constant_mask(bool kept, int64_t count, const Tensor& mask) const {
  launch(ConstantMask{bytes_of(mask), kept ? count : 0}, mask.size());
}

void CudaBackend::tfjs_dropout(const TfjsPlan& plan, const IndexMap& draws, const Tensor& x,
                               const Tensor& y) const {
  const auto draw = [&](int64_t threshold) {
    const int64_t items = ceil_div(plan.count, AleaMask::kDraws);
    Tensor mask = scratch(items * (AleaMask::kDraws / 8));
    launch(AleaMask{plan.state, threshold, bytes_of(mask)}, items);
    return mask;
  };
  const Tensor kept = draw(plan.kept_from);
  if (plan.doubled_from == TfjsPlan::kNever) return apply_mask(kept, draws, plan.scale, x, y);
  const Tensor doubled = draw(plan.doubled_from);
  launch(ApplyDoublingMask{bytes_of(kept), bytes_of(doubled), draws, Product::of(x, y, plan.scale)},
         y.size());
}

void CudaBackend::bucketize(const BucketRule& rule, std::span<const Feature> features) const {
  // One upload holds the keys of all features, each padded for a search without a bounds check.
  std::vector<int32_t> keys;
  std::vector<size_t> starts;
  for (const Feature& feature : features) {
    starts.push_back(keys.size());
    for (const float boundary : feature.boundaries.values<float>()) {
      keys.push_back(rule.boundary_key(bit_cast<uint32_t>(boundary)));
    }
    keys.resize(starts.back() + std::bit_ceil(keys.size() - starts.back() + 1), INT32_MAX);
  }
  const Tensor uploaded = scratch(4 * std::ssize(keys));
  driver().upload(keys.data(), uploaded.data(), uploaded.size(), queue_);

  for (size_t f = 0; f < features.size(); ++f) {
    const Feature& feature = features[f];
    const auto search = [&]<class Bucket>(Bucket) {
      launch(
          Bucketize<Bucket>{rule, static_cast<const int32_t*>(uploaded.data()) + starts[f],
                            std::bit_floor(static_cast<uint32_t>(feature.boundaries.size())),
                            Elements::of(feature.values), Elements::of(feature.out),
                            feature.out.size(), packable(feature.values) && packable(feature.out)},
          ceil_div(feature.out.size(), Bucketize<Bucket>::kValues));
    };
    feature.out.dtype() == DType::Int32 ? search(uint32_t{}) : search(uint64_t{});
  }
}

void CudaBackend::sequence_mask(const Tensor& lengths, int32_t maxlen, const Tensor& out) const {
  with_unsigned_type(item_size(out.dtype()), [&]<class T>(T) {
    launch(SequenceMask<T>{Elements::of(lengths), maxlen,
                           static_cast<T>(encode_integer(1, out.dtype())), Elements::of(out),
                           out.size(), packable(out)},
           ceil_div(out.size(), Pack<T>::kCount));
  });
}

void CudaBackend::copy(const Tensor& from, const Tensor& to) const {
  launch(Copy{Elements::of(from), Elements::of(to)}, to.size());
}

void CudaBackend::zero(const Tensor& out) const { copy({}, out); }

int64_t CudaBackend::first_outside(const Tensor& x, double low, double high) const {
  long long first = x.size();
  const Tensor result = scratch(sizeof first);
  driver().upload(&first, result.data(), sizeof first, queue_);
  launch(FindOutside{Elements::of(x), low, high, static_cast<long long*>(result.data())}, x.size());
  driver().transfer(result.data(), &first, sizeof first, queue_);
  return first;
}

}  // namespace samebits::detail
