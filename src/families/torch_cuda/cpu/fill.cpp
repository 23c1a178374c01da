#include <algorithm>

#include "core/threads.hpp"
#include "exec/cpu/blocks.hpp"
#include "exec/cpu/moments.hpp"
#include "families/torch_cuda/cpu/call_words.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {
namespace {

/// Elements that are worth waking a thread for.
constexpr int64_t kFillGrain = 8192;

/// Fills a region tile by tile. A tile is one Philox call of up to kTile neighbouring GPU threads.
/// The public members differ only in how they cut the region into tiles.
class Filler {
 public:
  Filler(const FillPlan& plan, const Tensor& out, const cpu::MomentApplier* moments)
      : plan_(plan), out_(out), moments_(moments) {}

  /// Fills any run of indices, at the price of a Philox block for each element.
  void fill_run(int64_t index, int64_t position, int64_t count) const {
    while (count > 0) {
      const Piece piece = plan_.layout.piece(index);
      const Slot slot = piece.slot(index);
      const auto threads = static_cast<int>(
          std::min<int64_t>({count, piece.threads - slot.thread, piece.end() - index, kTile}));
      fill_tile(piece, slot, 1, threads, position, 0);
      index += threads;
      position += threads;
      count -= threads;
    }
  }

  /// Fills indices begin to end of a piece, when the region is one run. One Philox block serves all
  /// the lanes of its call.
  void fill_rows(const Piece& piece, int64_t begin, int64_t end) const {
    for_each_tile(piece, piece.slot(begin).call, piece.slot(end - 1).call,
                  [&](const Slot& slot, int threads) {
                    fill_clipped_tile(piece, slot, threads, begin, end);
                  });
  }

  /// Whether the region is some columns of a matrix whose row length divides the GPU's threads. A
  /// thread's lanes then fall in one column.
  bool rows_share_blocks() const {
    const IndexMap& region = plan_.region;
    const Piece piece = plan_.layout.piece(region.base);
    return region.rank == 2 && region.strides[1] == 1 && region.strides[0] > 0 &&
           piece.threads % region.strides[0] == 0 &&
           (region.base - piece.begin) % region.strides[0] + region.sizes[1] <= region.strides[0] &&
           region.at(region.sizes[0] * region.sizes[1] - 1) < piece.end();
  }

  /// Fills a region for which rows_share_blocks() holds.
  void fill_columns() const {
    const IndexMap& region = plan_.region;
    const Piece piece = plan_.layout.piece(region.base);
    const int64_t rows = region.sizes[0];
    const int64_t length = region.sizes[1];
    const int64_t apart = piece.threads / region.strides[0];
    parallel_for(rows, 1 + kFillGrain / length, [&](int64_t first, int64_t last) {
      for (int64_t row = first; row < last; ++row) {
        const Slot slot = piece.slot(region.base + row * region.strides[0]);
        // The row that has the first of a call's lanes draws them all.
        if (slot.lane > 0 && row >= apart) continue;
        const auto lanes = static_cast<int>(
            std::min<int64_t>(piece.lanes - slot.lane, ceil_div(rows - row, apart)));
        cpu::for_each_block(0, length, kTile, [&](int64_t begin, int count) {
          fill_tile(piece, {slot.thread + begin, slot.call, slot.lane}, lanes, count,
                    row * length + begin, apart * length);
        });
      }
    });
  }

 private:
  void fill_clipped_tile(const Piece& piece, Slot slot, int threads, int64_t begin,
                         int64_t end) const {
    const int64_t base = plan_.region.base;
    // Lanes that lie wholly in the range are neighbours. Only those at its ends are cut.
    Slot first_whole = slot;
    int whole = 0;
    for (; slot.lane < piece.lanes; ++slot.lane) {
      const int64_t from = std::max(piece.index(slot), begin);
      const int64_t to = std::min(piece.index(slot) + threads, end);
      if (to - from == threads) {
        if (whole++ == 0) first_whole = slot;
      } else if (from < to) {
        fill_run(from, from - base, to - from);
      }
    }
    if (whole > 0)
      fill_tile(piece, first_whole, whole, threads, piece.index(first_whole) - base, piece.threads);
  }

  /// Draws a tile's words, and turns them into `lanes` runs of elements, `step` positions apart.
  void fill_tile(const Piece& piece, const Slot& first, int lanes, int threads, int64_t position,
                 int64_t step) const {
    const bool two_words = first.lane + lanes <= lanes_in_two_words_;
    simd::Prefetch ahead{.bytes_per_thread = item_size_};
    for (int i = 0; i < lanes; ++i) {
      ahead.add(out_.address(position + i * step));
      if (moments_ != nullptr) moments_->prefetch(position + i * step, ahead);
    }
    const CallWords philox_call(shared_kernels_, plan_.cursor_of(piece), first, threads, !two_words,
                                ahead);
    cpu::Buffer<kTile> buffers[4];
    LaneOutputs outputs{};
    for (int i = 0; i < lanes; ++i) {
      outputs[first.lane + i] = out_.reserve(position + i * step, threads, buffers[i].bytes);
    }
    kernels_.transform(plan_.distribution, philox_call.words(), simd::padded(threads), outputs);
    for (int i = 0; i < lanes; ++i) {
      if (moments_ != nullptr)
        moments_->apply(position + i * step, threads, outputs[first.lane + i]);
      out_.commit(position + i * step, threads, outputs[first.lane + i]);
    }
  }

  const simd::Kernels& shared_kernels_ = simd::kernels();
  const Kernels& kernels_ = kernels();
  const FillPlan& plan_;
  cpu::Blocks out_;
  const cpu::MomentApplier* moments_;
  int item_size_ = item_size(as_distribution(plan_.distribution).dtype);
  /// How many lanes need only words 0 and 1 of a call, which cost less than all four.
  int lanes_in_two_words_ = std::visit(
      [](const auto& concrete) {
        return (concrete.words_of_lanes(1) <= 2) + (concrete.words_of_lanes(2) <= 2);
      },
      plan_.distribution);
};

void fill_region(const FillPlan& plan, const Tensor& out, const cpu::MomentApplier* moments) {
  const Filler filler(plan, out, moments);
  const IndexMap& region = plan.region;
  const auto fill_runs = [&](int64_t position, int64_t count) {
    parallel_for(count, kFillGrain, [&](int64_t begin, int64_t end) {
      region.for_each_run(position + begin, end - begin,
                          [&](int64_t index, int64_t done, int64_t n) {
                            const int64_t first = position + begin + done;
                            if (region.run_stride() == 1) return filler.fill_run(index, first, n);
                            for (int64_t i = 0; i < n; ++i)
                              filler.fill_run(index + i * region.run_stride(), first + i, 1);
                          });
    });
  };
  if (out.size() > 0 && filler.rows_share_blocks()) return filler.fill_columns();
  if (!region.is_one_run()) return fill_runs(0, out.size());

  for (int64_t begin = region.base, last = begin + out.size(); begin < last;) {
    const Piece piece = plan.layout.piece(begin);
    const int64_t end = std::min(last, piece.end());
    if (end - begin > piece.threads) {
      filler.fill_rows(piece, begin, end);
    } else {
      fill_runs(begin - region.base, end - begin);
    }
    begin = end;
  }
}

}  // namespace

void Fill::on_cpu() const {
  if (moments.empty()) return fill_region(plan, out, nullptr);
  const cpu::MomentApplier applier(moments[0], moments[1], out.dtype());
  fill_region(plan, out, &applier);
}

}  // namespace samebits::detail::torch_cuda
