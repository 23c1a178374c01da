#include "core/threads.hpp"
#include "exec/cpu/blocks.hpp"
#include "families/torch_cuda/cpu/kernels.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {

void SampleEach::on_cpu() const {
  using simd::kTile;
  const Kernels& table = kernels();
  const Elements from = Elements::of(parameters);
  const cpu::Blocks to(out);
  const auto draw = [&]<DType Type>(int64_t begin, int count) {
    double wide[kTile];
    alignas(64) float given[kTile];
    alignas(64) float values[kTile];
    gather_doubles(from, begin, count, wide);
    std::copy_n(wide, count, given);
    std::fill(given + count, given + simd::padded(count), 1.0F);
    table.sample(sampler,
                 {cursor.seed, cursor.block(0), static_cast<uint64_t>(begin), simd::padded(count)},
                 given, values);
    cpu::Buffer<kTile> buffer;
    uint8_t* results = to.reserve(begin, count, buffer.bytes);
    for (int i = 0; i < count; ++i) {
      const float value =
          std::isnan(values[i]) ? sample(sampler, cursor, begin + i, given[i]) : values[i];
      store_encoded(results + i * item_size(Type), encode_sample(sampler, value, Type),
                    item_size(Type));
    }
    to.commit(begin, count, results);
  };
  with_float_type(out.dtype(), [&]<DType Type> {
    parallel_for(out.size(), 4 * kTile, [&](int64_t first, int64_t last) {
      cpu::for_each_block(first, last, kTile, [&](int64_t begin, int count) {
        draw.template operator()<Type>(begin, count);
      });
    });
  });
}

}  // namespace samebits::detail::torch_cuda
