#include <atomic>
#include <mutex>

#include "core/threads.hpp"
#include "exec/cpu/blocks.hpp"
#include "exec/tasks.hpp"

namespace samebits::detail {

void Copy::on_cpu() const { detail::copy(from, to); }

void Zero::on_cpu() const {
  const uint64_t zero = 0;
  detail::copy(expand(Tensor::view(&zero, out.dtype(), {}), out.shape()), out);
}

int64_t FindOutside::on_cpu() const {
  constexpr int kBlock = 1024;
  const simd::Kernels& kernels = simd::kernels();
  const Elements elements = Elements::of(x);
  const cpu::Blocks blocks(x);
  const bool is_wide = x.dtype() == DType::Float64;
  const bool has_kernel =
      is_wide || (static_cast<float>(low) == low && static_cast<float>(high) == high);
  const auto passes_quickly = [&](int64_t begin, int count) {
    cpu::Buffer<kBlock> buffer;
    alignas(64) float widened[kBlock];
    const uint8_t* values = blocks.read(begin, count, buffer.bytes);
    if (is_wide) {
      // A sum without a branch is one that the compiler turns into vector code.
      double outside[4] = {};
      for (int i = 0; i < count; i += 4) {
        for (int j = 0; j < 4; ++j) {
          const auto value = load<double>(values + 8 * (i + j));
          outside[j] += (value >= low ? 0.0 : 1.0) + (value <= high ? 0.0 : 1.0);
        }
      }
      return outside[0] + outside[1] + outside[2] + outside[3] == 0;
    }
    if (x.dtype() != DType::Float32) {
      kernels.widen(x.dtype(), values, count, widened);
      values = reinterpret_cast<const uint8_t*>(widened);
    }
    return kernels.all_within(values, count, static_cast<float>(low), static_cast<float>(high));
  };
  std::mutex mutex;
  std::atomic<int64_t> found = x.size();
  parallel_for(x.size(), 64 * kBlock, [&](int64_t first, int64_t last) {
    cpu::for_each_block(first, last, kBlock, [&](int64_t begin, int count) {
      if (found < begin || (has_kernel && count % simd::kPad == 0 && passes_quickly(begin, count)))
        return;
      double values[kBlock];
      gather_doubles(elements, begin, count, values);
      const int64_t i = std::find_if_not(values, values + count,
                                         [&](double v) { return v >= low && v <= high; }) -
                        values;
      if (i == count) return;
      const std::lock_guard lock(mutex);
      found = std::min<int64_t>(found, begin + i);
    });
  });
  return found;
}

}  // namespace samebits::detail
