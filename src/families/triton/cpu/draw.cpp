#include "core/threads.hpp"
#include "exec/cpu/blocks.hpp"
#include "families/triton/cpu/kernels.hpp"

namespace samebits::detail::triton {
namespace {

/// Offsets that are worth waking a thread for.
constexpr int64_t kDrawGrain = 8192;

/// The dtype is a constant here, so that the compiler can use vectors.
template <class T>
void split_counters(const uint8_t* offsets, int count, SplitTile& out) {
  for (int i = 0; i < count; ++i) out.set(i, load_counter(offsets + i * sizeof(T), dtype_of<T>()));
}

/// Gives the counters of a range of offsets, or of a tensor of them.
class CounterSource {
 public:
  explicit CounterSource(const samebits::triton::Offsets& offsets)
      : range_(std::get_if<samebits::triton::OffsetRange>(&offsets)),
        tensor_(std::get_if<Tensor>(&offsets)) {
    if (tensor_ != nullptr) blocks_.emplace(*tensor_);
  }

  void read(int64_t begin, int count, SplitTile& out) const {
    const int padded = simd::padded(count);
    if (range_ != nullptr) {
      const auto step = static_cast<uint64_t>(range_->step);
      return kernels().count_from(range_->start + begin * step, step, padded, out);
    }
    cpu::Buffer<simd::kTile> buffer;
    const uint8_t* offsets = blocks_->read(begin, count, buffer.bytes);
    with_unsigned_type(item_size(tensor_->dtype()), [&]<class T>(T) {
      if (tensor_->dtype() == dtype_of<T>()) return split_counters<T>(offsets, padded, out);
      split_counters<std::make_signed_t<T>>(offsets, padded, out);
    });
  }

 private:
  const samebits::triton::OffsetRange* range_;
  const Tensor* tensor_;
  std::optional<cpu::Blocks> blocks_;
};

}  // namespace

void Draw::on_cpu() const {
  const CounterSource source(offsets);
  const std::vector<cpu::Blocks> results(out.begin(), out.begin() + plan.results);
  const Kernels& table = kernels();
  parallel_for(out[0].size(), kDrawGrain, [&](int64_t begin, int64_t end) {
    SplitTile counters;
    cpu::Buffer<simd::kTile> buffers[kMostResults];
    cpu::for_each_block(begin, end, simd::kTile, [&](int64_t first, int count) {
      source.read(first, count, counters);
      Outputs to{};
      for (int i = 0; i < plan.results; ++i)
        to[i] = results[i].reserve(first, count, buffers[i].bytes);
      table.draw(plan, counters, simd::padded(count), to);
      for (int i = 0; i < plan.results; ++i) results[i].commit(first, count, to[i]);
    });
  });
}

}  // namespace samebits::detail::triton
