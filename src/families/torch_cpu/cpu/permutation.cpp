#include "core/interrupts.hpp"
#include "core/threads.hpp"
#include "families/torch_cpu/cpu/drivers.hpp"
#include "families/torch_cpu/cpu/words.hpp"

namespace samebits::detail::torch_cpu {
namespace {

/// Calls step(i, j) for each i in order, with j = pick(draws, its position among them, i). Each j
/// is picked ahead, so that the elements are on their way from memory.
template <class Pick, class Step>
void shuffle(Mt19937& engine, int64_t count, int words, const Tensor& out, const Pick& pick,
             const Step& step) {
  constexpr int kAhead = 32;
  const auto* data = static_cast<const uint8_t*>(out.data());
  const int size = item_size(out.dtype());
  WordBuffer buffer;
  int64_t picks[kBlock];
  cpu::for_each_block(0, count, kBlock, [&](int64_t begin, int length) {
    Interruptible::poll();
    const RawWords draws = buffer.take(engine, length * words);
    for (int k = 0; k < length + kAhead; ++k) {
      if (k < length) {
        picks[k] = pick(draws, k, begin + k);
        __builtin_prefetch(data + picks[k] * size, 1);
      }
      if (k >= kAhead) step(begin + k - kAhead, picks[k - kAhead]);
    }
  });
}

}  // namespace

void permute(Mt19937& engine, bool inside_out, const Tensor& out) {
  const int64_t n = out.size();
  const DType dtype = out.dtype();
  with_unsigned_type(item_size(dtype), [&]<class T>(T) {
    auto* data = static_cast<uint8_t*>(out.data());
    const auto at = [=](int64_t i) { return data + i * sizeof(T); };
    parallel_for(n, 32 * kBlock, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) store(at(i), static_cast<T>(encode_integer(i, dtype)));
    });
    // Position i still holds i at its step, so the inside-out shuffle is a series of swaps too.
    const auto swap = [=](int64_t i, int64_t j) {
      const T held = load<T>(at(i));
      store(at(i), load<T>(at(j)));
      store(at(j), held);
    };
    const auto from_before = [](RawWords draws, int k, int64_t i) {
      return static_cast<int64_t>(draws.wide(k) % static_cast<uint64_t>(i + 1));
    };
    const auto from_after = [=](RawWords draws, int k, int64_t i) {
      const uint32_t word = draws.word(k);
      return i + (n - i > UINT32_MAX ? word : word % static_cast<uint32_t>(n - i));
    };
    inside_out ? shuffle(engine, n, 2, out, from_before, swap)
               : shuffle(engine, n - 1, 1, out, from_after, swap);
  });
}

}  // namespace samebits::detail::torch_cpu
