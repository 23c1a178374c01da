// multinomial with one sample or without replacement. TopkFinder has three methods, for different
// weights, which find the same winners.

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/memory.hpp"
#include "exec/cpu/blocks.hpp"
#include "families/torch_cuda/cpu/call_words.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {

namespace {

using simd::kTile;

/// The best entries of a row so far, as a heap whose top is the worst.
class TopEntries {
 public:
  /// The heap starts with scores of 0, so zero weights need no offer.
  TopEntries(SortEntry* entries, int64_t count) : entries_(entries), count_(count) {
    std::fill_n(entries, count, score_entry(0, 0));
  }

  double worst_score() const { return score_of(entries_[0]); }

  /// Columns must rise, since of equal scores the first stays.
  void offer(double score, int64_t column) {
    if (!(score > worst_score())) return;
    std::pop_heap(entries_, entries_ + count_);
    entries_[count_ - 1] = score_entry(score, column);
    std::push_heap(entries_, entries_ + count_);
  }

  /// Sorts the entries. If too few weights scored above 0, the first other columns fill the rest.
  void finish() {
    std::sort(entries_, entries_ + count_);
    const auto scored = [](const SortEntry& entry) { return score_of(entry) > 0; };
    SortEntry* rest = std::partition_point(entries_, entries_ + count_, scored);
    if (rest == entries_ + count_) return;
    std::sort(entries_, rest,
              [](const SortEntry& a, const SortEntry& b) { return a.position < b.position; });
    SortEntry* next = rest;
    const SortEntry* taken = entries_;
    for (int64_t column = 0; next != entries_ + count_; ++column) {
      if (taken != rest && taken->position == column) {
        ++taken;
      } else {
        *next++ = score_entry(0, column);
      }
    }
    std::sort(entries_, rest);
  }

 private:
  SortEntry* entries_;
  int64_t count_;
};

class TopkFinder {
 public:
  TopkFinder(const TopkPlan& plan, const Tensor& weights)
      : plan_(plan),
        dtype_(weights.dtype()),
        elements_(Elements::of(weights)),
        blocks_(weights),
        winners_(host_tensor({plan.rows, plan.samples, sizeof(SortEntry)}, DType::UInt8)) {}

  bool run(const Tensor& out) {
    if (!with_nonzero_weights()) {
      const bool prunes = plan_.samples == 1 && dtype_ != DType::Float64 &&
                          plan_.source.region.is_one_run() && plan_.columns >= kShortestPrunedRow;
      prunes ? with_pruning() : with_every_draw();
    }
    if (!valid_) return false;
    const Elements results = Elements::of(out);
    parallel_for(plan_.rows, ceil_div(4096, plan_.samples), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        order_winners(winners(row), plan_.samples, [&](int64_t sample, int64_t column) {
          store(results.at(row * plan_.samples + sample), column);
        });
      }
    });
    return true;
  }

 private:
  static constexpr int64_t kShortestPrunedRow = 64;

  SortEntry* winners(int64_t row) const {
    return static_cast<SortEntry*>(winners_.data()) + row * plan_.samples;
  }

  /// Calls scan(row, top, counts) for each row, until one returns false. The scan shows every
  /// nonzero weight to counts(), which checks it and says whether to offer it.
  template <class Scan>
  bool by_rows(int64_t grain, const Scan& scan) {
    std::atomic<bool> finished{true};
    parallel_for(plan_.rows, ceil_div(grain, plan_.columns), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end && finished; ++row) {
        TopEntries top(winners(row), plan_.samples);
        bool any = false;
        const bool whole = scan(row, top, [&](double weight) {
          if (!is_weight(weight)) valid_ = false;
          any = any || weight > 0;
          return weight > 0;
        });
        if (!whole) finished = false;
        if (whole && !any) valid_ = false;
        top.finish();
      }
    });
    return finished;
  }

  /// Draws for the nonzero weights alone, as after top-k. False once a row has too many for that.
  bool with_nonzero_weights() {
    constexpr int kWords = 2048;
    constexpr int kAlwaysFew = 256;
    constexpr int kOneIn = 64;
    const int size = item_size(dtype_);
    const int per_block = 4 * kWords / size;
    if (plan_.columns < kAlwaysFew * 4 && plan_.rows * plan_.columns > kAlwaysFew) return false;
    return by_rows(1 << 17, [&](int64_t row, TopEntries& top, const auto& counts) {
      int allowed = kAlwaysFew;
      for (int64_t first = 0; first < plan_.columns; first += per_block) {
        const auto count = static_cast<int>(std::min<int64_t>(per_block, plan_.columns - first));
        const int words = simd::padded(ceil_div(count * size, 4));
        alignas(64) uint8_t buffer[4 * kWords];
        const uint8_t* block = blocks_.address(row * plan_.columns + first);
        if (block == nullptr || 4 * words != count * size) {
          gather(elements_, row * plan_.columns + first, count, buffer);
          std::fill(buffer + count * size, buffer + 4 * words, uint8_t{0});
          block = buffer;
        }
        uint16_t positions[kWords + simd::kPad];
        const int found = shared_kernels_.find_nonzero(block, words, allowed, positions);
        if (found > allowed) return false;
        allowed += kWords / kOneIn - found;
        // A word is two 16-bit weights, or half a float64 one.
        for (int k = 0, i = 0; k < found; ++k) {
          for (i = std::max(i, 4 * positions[k] / size); i * size < 4 * positions[k] + 4; ++i) {
            const double weight = load_double(block + i * size, dtype_);
            if (counts(weight))
              top.offer(plan_.score_at(weight, row * plan_.columns + first + i), first + i);
          }
        }
      }
      return true;
    });
  }

  void with_every_draw() {
    const Tensor noise = host_tensor({plan_.rows, plan_.columns}, plan_.noise.dtype);
    fill_noise(noise);
    const Elements draws = Elements::of(noise);
    by_rows(1 << 13, [&](int64_t row, TopEntries& top, const auto& counts) {
      cpu::for_each_block(0, plan_.columns, kTile, [&](int64_t first, int count) {
        double weights[kTile];
        double divisors[kTile];
        gather_doubles(elements_, row * plan_.columns + first, count, weights);
        gather_doubles(draws, row * plan_.columns + first, count, divisors);
        for (int i = 0; i < count; ++i) {
          // Rounding cannot lift a quotient above a score that it is below.
          const double quotient = weights[i] / divisors[i];
          if (counts(weights[i]) && quotient > top.worst_score())
            top.offer(round_to(noise.dtype(), quotient), first + i);
        }
      });
      return true;
    });
  }

  /// Draws the noise in the order of the stream, whatever the order of the weights.
  void fill_noise(const Tensor& noise) const {
    FillPlan fill{plan_.source, plan_.noise};
    fill.region = IndexMap::of({noise.size()}, {1});
    const Shape& strides = noise.byte_strides();
    const Tensor transposed(noise.data(), noise.dtype(), {plan_.columns, plan_.rows},
                            {strides[1], strides[0]});
    Fill{fill, plan_.source.region.is_one_run() ? noise : transposed}.on_cpu();
  }

  /// Goes by the GPU's threads, so that a Philox block serves four weights, which may be in
  /// different rows. A score is computed only where a bound on it beats the best of its row.
  void with_pruning() {
    // Each row's best so far: the score's bits plus 1 in the high word, and the column's complement
    // in the low. It is 0 before any offer.
    std::vector<std::atomic<uint64_t>> best(plan_.rows);
    for (int64_t begin = 0; begin < plan_.rows * plan_.columns;) {
      const Piece piece = plan_.source.layout.piece(begin);
      begin = piece.end();
      for_each_tile(piece, 0, piece.slot(begin - 1).call, [&](Slot slot, int threads) {
        const auto lanes = static_cast<int>(std::min<int64_t>(
            4, ceil_div(std::max<int64_t>(piece.end() - piece.index(slot), 0), piece.threads)));
        if (lanes == 0) return;
        simd::Prefetch ahead{.bytes_per_thread = item_size(dtype_)};
        for (int i = 0; i < lanes; ++i)
          ahead.add(blocks_.address(piece.index(slot) + i * piece.threads));
        const CallWords call(shared_kernels_, plan_.source.cursor_of(piece), slot, threads,
                             lanes > 2, ahead);
        for (; slot.lane < lanes; ++slot.lane) {
          const int64_t first = piece.index(slot);
          score_contenders(first, static_cast<int>(std::min<int64_t>(threads, piece.end() - first)),
                           call.words()[slot.lane], best.data());
        }
      });
    }
    for (int64_t row = 0; row < plan_.rows; ++row) {
      if (best[row] == 0) valid_ = false;
      // If every score underflows to 0, the first column wins.
      *winners(row) = {0, high_word(best[row]) > 1 ? ~low_word(best[row]) : 0};
    }
  }

  void score_contenders(int64_t position, int count, const uint32_t* words,
                        std::atomic<uint64_t>* best) {
    cpu::Buffer<kTile> buffer;
    alignas(64) float widened[kTile];
    const uint8_t* weights = blocks_.read(position, count, buffer.bytes);
    if (dtype_ != DType::Float32) {
      shared_kernels_.widen(dtype_, weights, simd::padded(count), widened);
      weights = reinterpret_cast<const uint8_t*>(widened);
    }
    for (int64_t row = position / plan_.columns, i = 0; i < count; ++row) {
      const auto end =
          static_cast<int>(std::min<int64_t>(count, (row + 1) * plan_.columns - position));
      for (;; ++i) {
        uint64_t held = best[row].load(std::memory_order_relaxed);
        i = kernels_.next_contender(weights, words, plan_.noise.of_complement, static_cast<int>(i),
                                    end, score_to_beat(held));
        if (i == end) break;
        const auto weight = load<float>(weights + 4 * i);
        if (!is_weight(weight)) valid_ = false;
        if (!(weight > 0)) continue;
        const auto score =
            static_cast<float>(plan_.score(weight, plan_.noise.value({words[i], 0, 0, 0}, 0)));
        const uint64_t key = uint64_t{bit_cast<uint32_t>(score) + 1} << 32 |
                             ~low_word(position + i - row * plan_.columns);
        while (key > held &&
               !best[row].compare_exchange_weak(held, key, std::memory_order_relaxed)) {
        }
      }
    }
  }

  /// The score that a contender must be able to reach. The bound's slack is relative, so it does
  /// not hold where scores are subnormal or overflow.
  float score_to_beat(uint64_t key) const {
    const float score = key == 0 ? 0 : bit_cast<float>(high_word(key) - 1);
    const bool half = plan_.noise.dtype == DType::Float16;
    if (score < (half ? 0x1p-14F : 0x1p-100F)) return 0;
    return std::min(score, half ? 0x1p15F : 0x1p100F);
  }

  const simd::Kernels& shared_kernels_ = simd::kernels();
  const Kernels& kernels_ = kernels();
  const TopkPlan& plan_;
  DType dtype_;
  Elements elements_;
  cpu::Blocks blocks_;
  Tensor winners_;
  std::atomic<bool> valid_{true};
};

}  // namespace

bool MultinomialTopk::on_cpu() const { return TopkFinder(plan, weights).run(out); }

}  // namespace samebits::detail::torch_cuda
