#include <algorithm>
#include <array>

#include "core/memory.hpp"
#include "core/threads.hpp"
#include "exec/cpu/bit_matrix.hpp"
#include "exec/cpu/masks.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {
namespace {

using cpu::BitBlock;
using cpu::kMaskBlock;
using simd::BitPlanes;
using simd::kTile;

/// Draws a mask, and if it has an applier, applies each block while it is in the cache.
class MaskDrawer {
 public:
  MaskDrawer(const MaskPlan& plan, const Tensor& mask, const cpu::MaskApplier* applier)
      : plan_(plan), mask_(mask), applier_(applier) {}

  void run() const {
    const IndexMap& draws = plan_.draws;
    const int64_t row = plan_.layout.threads;
    if (plan_.layout.width == 1 && draws.is_one_run() && draws.base == 0 && plan_.count > row) {
      const int64_t tiles_per_call = ceil_div(row, kTile);
      const int64_t tiles = ceil_div(plan_.count, 4 * row) * tiles_per_call;
      parallel_for(tiles, cpu::kMaskGrain / kMaskBlock, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i)
          four_rows(i / tiles_per_call, i % tiles_per_call * kTile);
      });
    } else {
      parallel_for(plan_.count, cpu::kMaskGrain, [&](int64_t first, int64_t last) {
        cpu::for_each_block(first, last, kMaskBlock,
                            [&](int64_t begin, int count) { block(begin, count); });
      });
    }
    cpu::clear_padding(mask_, plan_.count);
  }

 private:
  void finish(int64_t begin, int count, const uint8_t* bits) const {
    std::memcpy(static_cast<uint8_t*>(mask_.data()) + begin / 8, bits, (count + 7) / 8);
    if (applier_ != nullptr) applier_->apply(begin, count, bits);
  }

  void draw_planes(const Slot& first, int threads, const simd::Prefetch& ahead,
                   BitPlanes& out) const {
    const simd::Row row{plan_.cursor.seed, plan_.cursor.block(first.call),
                        static_cast<uint64_t>(first.thread), simd::padded(threads), ahead};
    kernels_.keep_planes(row, plan_.threshold, out);
  }

  /// At width 1 a call's words are a row apart, so four blocks are drawn together.
  void four_rows(int64_t call, int64_t thread) const {
    const int64_t row = plan_.layout.threads;
    const auto threads = static_cast<int>(std::min<int64_t>(kTile, row - thread));
    BitPlanes planes;
    draw_planes({thread, call, 0}, threads, {}, planes);
    for (int lane = 0; lane < 4; ++lane) {
      const int64_t begin = (4 * call + lane) * row + thread;
      const int64_t count = std::min<int64_t>(threads, plan_.count - begin);
      if (count > 0) finish(begin, static_cast<int>(count), planes.plane[lane]);
    }
  }

  void block(int64_t begin, int count) const {
    constexpr int64_t kShortestRun = 16;
    const IndexMap& draws = plan_.draws;
    BitBlock bits;
    if (draws.is_one_run() || (draws.run_stride() == 1 && draws.run_length() >= kShortestRun)) {
      draws.for_each_run(begin, count, [&](int64_t index, int64_t done, int64_t length) {
        for (int64_t i = 0; i < length;)
          i += neighbours(index + i, begin + done + i, length - i, bits);
      });
    } else {
      cpu::for_each_block(begin, begin + count, kTile,
                          [&](int64_t first, int length) { scattered(first, length, bits); });
    }
    finish(begin, count, bits.data());
  }

  /// Draws from an index on, as far as neighbouring threads of one call reach. Returns how far.
  int64_t neighbours(int64_t index, int64_t position, int64_t wanted, BitBlock& bits) const {
    const int width = plan_.layout.width;
    const int64_t skip = index % width;
    Slot slot = plan_.layout.slot(index - skip);
    const auto threads = static_cast<int>(std::min<int64_t>(
        {ceil_div(skip + wanted, width), plan_.layout.threads - slot.thread, kTile}));
    const int64_t count = std::min(wanted, int64_t{threads} * width - skip);

    BitPlanes calls[2];
    const int per_call = std::min(width, 4);
    for (int i = 0; i < width / per_call; ++i, ++slot.call) {
      const int64_t ahead = position + std::min<int64_t>(int64_t{i} * threads * per_call, count);
      draw_planes(slot, threads,
                  applier_ != nullptr ? applier_->prefetch(ahead, per_call) : simd::Prefetch{},
                  calls[i]);
    }
    if (width == 1) {
      bits.append(calls[0].plane[slot.lane], (threads + 7) / 8, 0, count);
    } else {
      uint8_t packed[kTile];
      kernels_.interleave(calls, slot.lane, width, threads, packed);
      bits.append(packed, (threads + 7) / 8 * width, skip, count);
    }
    return count;
  }

  /// Draws positions whose indices are far apart, as in a transposed tensor, at a block for each.
  void scattered(int64_t begin, int count, BitBlock& bits) const {
    simd::ScatteredDraws draws{};
    plan_.draws.for_each_run(begin, count, [&](int64_t index, int64_t done, int64_t length) {
      for (int64_t i = 0; i < length; ++i) {
        const Slot slot = plan_.layout.slot(index + i * plan_.draws.run_stride());
        draws.block_low[done + i] = low_word(plan_.cursor.block(slot.call));
        draws.block_high[done + i] = high_word(plan_.cursor.block(slot.call));
        draws.thread[done + i] = static_cast<uint32_t>(slot.thread);
        draws.lane[done + i] = slot.lane;
      }
    });
    uint32_t words[kTile];
    kernels_.philox_at(plan_.cursor.seed, draws, simd::padded(count), words);
    cpu::for_each_block(0, count, 32, [&](int64_t first, int length) {
      uint64_t kept = 0;
      for (int i = 0; i < length; ++i) kept |= uint64_t{words[first + i] < plan_.threshold} << i;
      bits.append_word(kept, length);
    });
  }

  const simd::Kernels& kernels_ = simd::kernels();
  const MaskPlan& plan_;
  const Tensor& mask_;
  const cpu::MaskApplier* applier_;
};

/// Whether a mask is the whole of a batch of matrices, whose draws go down the columns. That is so
/// for channels_last, and for a transposed tensor.
bool is_transposed(const IndexMap& draws) {
  const int last = draws.rank - 1;
  return draws.base == 0 && (last == 1 || last == 2) && draws.strides[last - 1] == 1 &&
         draws.strides[last] == draws.sizes[last - 1] &&
         (last == 1 || draws.strides[0] == draws.sizes[1] * draws.sizes[2]);
}

/// The tensor as a vector, if its elements lie in memory in the order of their draws.
Tensor in_order_of_draws(const Tensor& tensor, const IndexMap& draws) {
  const IndexMap bytes = IndexMap::of(tensor);
  bool same = bytes.rank == draws.rank;
  for (int axis = 0; same && axis < draws.rank; ++axis) {
    same = bytes.sizes[axis] == draws.sizes[axis] &&
           bytes.strides[axis] == draws.strides[axis] * item_size(tensor.dtype());
  }
  return same ? Tensor::view(tensor.data(), tensor.dtype(), {tensor.size()}) : Tensor();
}

/// Draws in the order of the draws, where neighbours share Philox's blocks, and transposes the
/// bits.
void draw_transposed(const MaskPlan& plan, const Tensor& mask, const cpu::MaskApplier* applier) {
  MaskPlan straight = plan;
  straight.draws = IndexMap::of({plan.count}, {1});
  const Tensor bits = host_tensor(mask.shape(), DType::UInt8);
  MaskDrawer(straight, bits, applier).run();
  const int64_t rows = plan.draws.sizes[plan.draws.rank - 2];
  const int64_t columns = plan.draws.run_length();
  cpu::transpose_bits(bits, plan.count / (rows * columns), rows, columns, mask);
}

}  // namespace

void DrawMask::on_cpu() const {
  if (plan.count > 0 && is_transposed(plan.draws)) return draw_transposed(plan, mask, nullptr);
  MaskDrawer(plan, mask, nullptr).run();
}

void Dropout::on_cpu() const {
  if (plan.count == 0 || !is_transposed(plan.draws)) {
    const cpu::MaskApplier applier(x, y, scale);
    return MaskDrawer(plan, mask, &applier).run();
  }
  const Tensor from = in_order_of_draws(x, plan.draws);
  const Tensor to = in_order_of_draws(y, plan.draws);
  if (from.defined() && to.defined()) {
    const cpu::MaskApplier applier(from, to, scale);
    return draw_transposed(plan, mask, &applier);
  }
  draw_transposed(plan, mask, nullptr);
  ApplyMask{mask, IndexMap::of({plan.count}, {1}), scale, x, y}.on_cpu();
}

}  // namespace samebits::detail::torch_cuda
