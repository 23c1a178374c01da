#include "families/torch_cpu/cpu/words.hpp"

#include <hwy/cache_control.h>

#include <mutex>

#include "core/threads.hpp"
#include "exec/cpu/blocks.hpp"

namespace samebits::detail::torch_cpu {
namespace {

/// The engine is held for a microsecond, which is far less than it costs to sleep and be woken.
std::unique_lock<std::mutex> spin_then_lock(std::mutex& mutex) {
  constexpr int kTries = 256;
  for (int i = 0; i < kTries; ++i) {
    if (mutex.try_lock()) return {mutex, std::adopt_lock};
    hwy::Pause();
  }
  return std::unique_lock(mutex);
}

}  // namespace

RawWords WordBuffer::take(Mt19937& engine, int count) {
  constexpr int kWords = Mt19937::kWords;
  const int ready = engine.left - 1;
  const uint32_t* first = engine.x.data() + engine.next;
  if (count <= ready) {
    std::fill_n(std::copy_n(first, count, words_), kSlack, 0);
    engine.left -= count;
    engine.next += count;
    return {words_};
  }
  const auto fresh = static_cast<int>(round_up(count - ready, kWords));
  std::copy(engine.x.begin(), engine.x.end(), words_);
  kernels_.twist(words_, fresh);
  // Only a state that PyTorch did not write has words that end before the last.
  if (engine.next + ready != kWords) std::copy_n(first, ready, words_ + kWords - ready);
  std::copy_n(words_ + fresh, kWords, engine.x.begin());
  std::fill_n(words_ + fresh + kWords, kSlack, 0);
  engine.next = count - ready - (fresh - kWords);
  engine.left = kWords + 1 - engine.next;
  return {words_ + kWords - ready};
}

void for_each_draw(Mt19937& engine, int64_t count, int words,
                   FunctionRef<void(int64_t, int, RawWords)> body) {
  constexpr int kBatchesWorthAThread = 8;
  const int batch = WordBuffer::kMost / words;
  std::mutex mutex;
  int64_t taken = 0;
  parallel_for(ceil_div(count, batch), kBatchesWorthAThread, [&](int64_t first, int64_t last) {
    WordBuffer buffer;
    // Only the number of batches in the range matters: each takes whichever elements come next.
    for (; first < last; ++first) {
      std::unique_lock lock = spin_then_lock(mutex);
      const int64_t start = taken;
      const auto length = static_cast<int>(std::min<int64_t>(batch, count - start));
      const RawWords draws = buffer.take(engine, length * words);
      taken += length;
      lock.unlock();
      cpu::for_each_block(start, start + length, kBlock, [&](int64_t begin, int size) {
        body(begin, size, {draws.raw + (begin - start) * words});
      });
    }
  });
}

}  // namespace samebits::detail::torch_cpu
