#include <algorithm>

#include "core/threads.hpp"
#include "cpu/backend.hpp"
#include "cpu/blocks.hpp"
#include "cpu/call_words.hpp"

namespace samebits::detail {
namespace {

using cpu::CallWords;
using cpu::kTile;

/// Elements that are worth waking a thread for.
constexpr int64_t kGrain = 8192;

class Filler {
 public:
  Filler(const FillPlan& plan, const Tensor& out) : plan_(plan), out_(out) {}

  /// Any run of indices, at the price of a Philox block for each element.
  void run(int64_t index, int64_t position, int64_t count) const {
    while (count > 0) {
      const Piece piece = plan_.layout.piece(index);
      const Slot slot = piece.slot(index);
      const auto threads = static_cast<int>(
          std::min<int64_t>({count, piece.threads - slot.thread, piece.end() - index, kTile}));
      tile(piece, slot, 1, threads, position);
      index += threads;
      position += threads;
      count -= threads;
    }
  }

  /// Indices begin to end of a piece, when the region is one run. The lanes share each block.
  void rows(const Piece& piece, int64_t begin, int64_t end) const {
    cpu::for_each_tile(
        piece, piece.slot(begin).call, piece.slot(end - 1).call,
        [&](const Slot& slot, int threads) { clipped_tile(piece, slot, threads, begin, end); });
  }

 private:
  void clipped_tile(const Piece& piece, Slot slot, int threads, int64_t begin, int64_t end) const {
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
        run(from, from - base, to - from);
      }
    }
    if (whole > 0) tile(piece, first_whole, whole, threads, piece.index(first_whole) - base);
  }

  void tile(const Piece& piece, const Slot& first, int lanes, int threads, int64_t position) const {
    const bool two_words = first.lane + lanes <= lanes_in_two_words_;
    cpu::Prefetch ahead{.bytes_per_thread = item_size_};
    for (int i = 0; i < lanes; ++i) ahead.add(out_.address(position + i * piece.threads));
    const CallWords call(kernels_, plan_.cursor_of(piece), first, threads, !two_words, ahead);
    cpu::Buffer<kTile> buffers[4];
    cpu::LaneOutputs outputs{};
    for (int i = 0; i < lanes; ++i) {
      outputs[first.lane + i] =
          out_.reserve(position + i * piece.threads, threads, buffers[i].bytes);
    }
    kernels_.transform(plan_.distribution, call.words(), cpu::padded(threads), outputs);
    for (int i = 0; i < lanes; ++i) {
      out_.commit(position + i * piece.threads, threads, outputs[first.lane + i]);
    }
  }

  const cpu::Kernels& kernels_ = cpu::kernels();
  const FillPlan& plan_;
  cpu::Blocks out_;
  int item_size_ = item_size(common_part(plan_.distribution).dtype);
  int lanes_in_two_words_ = std::visit(
      [](const auto& kind) {
        return (kind.words_of_lanes(1) <= 2) + (kind.words_of_lanes(2) <= 2);
      },
      plan_.distribution);
};

void read_moment(const Moment& moment, const Elements& elements, int64_t begin, int count,
                 double* out) {
  if (moment.tensor.defined()) return gather_doubles(elements, begin, count, out);
  std::fill_n(out, count, moment.number);
}

}  // namespace

void CpuBackend::fill(const FillPlan& plan, const Tensor& out) const {
  const Filler filler(plan, out);
  const IndexMap& region = plan.region;
  const auto fill_runs = [&](int64_t position, int64_t count) {
    parallel_for(count, kGrain, [&](int64_t begin, int64_t end) {
      region.for_each_run(position + begin, end - begin,
                          [&](int64_t index, int64_t done, int64_t n) {
                            const int64_t first = position + begin + done;
                            if (region.run_stride() == 1) return filler.run(index, first, n);
                            for (int64_t i = 0; i < n; ++i)
                              filler.run(index + i * region.run_stride(), first + i, 1);
                          });
    });
  };
  if (!region.is_one_run()) return fill_runs(0, out.size());

  for (int64_t begin = region.base, last = begin + out.size(); begin < last;) {
    const Piece piece = plan.layout.piece(begin);
    const int64_t end = std::min(last, piece.end());
    if (end - begin > piece.threads) {
      filler.rows(piece, begin, end);
    } else {
      fill_runs(begin - region.base, end - begin);
    }
    begin = end;
  }
}

void CpuBackend::apply_moments(const Moment& mean, const Moment& std, const Tensor& out) const {
  const Elements means = Elements::of(mean.tensor);
  const Elements stds = Elements::of(std.tensor);
  const Elements values = Elements::of(out);
  const DType dtype = out.dtype();
  const int size = item_size(dtype);
  parallel_for(out.size(), kGrain, [&](int64_t first, int64_t last) {
    cpu::for_each_block(first, last, kTile, [&](int64_t begin, int count) {
      double z[kTile];
      double m[kTile];
      double s[kTile];
      cpu::Buffer<kTile> result;
      gather_doubles(values, begin, count, z);
      read_moment(mean, means, begin, count, m);
      read_moment(std, stds, begin, count, s);
      for (int i = 0; i < count; ++i) {
        store_encoded(result.bytes + i * size, detail::apply_moments(z[i], m[i], s[i], dtype),
                      size);
      }
      scatter(result.bytes, values, begin, count);
    });
  });
}

void CpuBackend::bernoulli(const Cursor& cursor, const IndexMap& region, const Tensor& p,
                           const Tensor& out) const {
  constexpr int64_t kBlock = 4 * kTile;
  const cpu::Kernels& kernels = cpu::kernels();
  const Elements probabilities = Elements::of(p);
  const Elements results = Elements::of(out);
  const bool rounds = out.dtype() != DType::Float64;
  const uint64_t one = encode_integer(1, out.dtype());

  // The indices lie within one multiple of kBlock.
  const auto draw = [&](int64_t index, int64_t position, int count) {
    const auto skip = static_cast<int>(index % 4);
    const int threads = (skip + count + 3) / 4;
    alignas(64) float u[kBlock];
    kernels.uniforms(CallWords(kernels, cursor, {index / 4, 0, 0}, threads, true).words(),
                     cpu::padded(threads), u);
    double limits[kBlock];
    gather_doubles(probabilities, position, count, limits);
    for (int i = 0; rounds && i < count; ++i) limits[i] = static_cast<float>(limits[i]);
    with_unsigned_type(item_size(out.dtype()), [&]<class T>(T) {
      T hits[kBlock];
      for (int i = 0; i < count; ++i) hits[i] = static_cast<T>(one * (u[skip + i] <= limits[i]));
      scatter(hits, results, position, count);
    });
  };
  parallel_for(out.size(), kGrain, [&](int64_t begin, int64_t end) {
    region.for_each_run(begin, end - begin, [&](int64_t first, int64_t done, int64_t length) {
      for (int64_t i = 0, count = 0; i < length; i += count) {
        const int64_t index = first + i * region.run_stride();
        count = region.run_stride() == 1 ? std::min(length - i, kBlock - index % kBlock) : 1;
        draw(index, begin + done + i, static_cast<int>(count));
      }
    });
  });
}

}  // namespace samebits::detail
