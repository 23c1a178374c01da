#include "exec/cpu/moments.hpp"

#include "core/threads.hpp"
#include "exec/tasks.hpp"
#include "math/moments.hpp"

namespace samebits::detail {

cpu::MomentApplier::MomentApplier(const NumberOrTensor& mean, const NumberOrTensor& std,
                                  DType dtype)
    : mean_(mean), std_(std), dtype_(dtype), is_plain_(dtype != DType::Float64) {
  for (const NumberOrTensor* moment : {&mean, &std}) {
    is_plain_ = is_plain_ && (moment->tensor.defined() ? moment->tensor.dtype() == dtype
                                                       : !std::isnan(moment->number));
  }
}

void cpu::MomentApplier::prefetch(int64_t position, simd::Prefetch& ahead) const {
  for (const Source* source : {&mean_, &std_}) {
    if (is_plain_ && source->moment.tensor.defined()) ahead.add(source->blocks.address(position));
  }
}

void cpu::MomentApplier::apply(int64_t position, int count, uint8_t* z) const {
  if (is_plain_) {
    Buffer<simd::kTile> buffers[2];
    const auto lanes = [&](const Source& source, uint8_t* buffer) {
      const bool is_tensor = source.moment.tensor.defined();
      return simd::MomentLanes{is_tensor ? source.blocks.read(position, count, buffer) : nullptr,
                               static_cast<float>(source.moment.number)};
    };
    return kernels_.moments(dtype_, lanes(mean_, buffers[0].bytes), lanes(std_, buffers[1].bytes),
                            simd::padded(count), z);
  }
  double values[2][simd::kTile];
  for (const int i : {0, 1}) {
    const NumberOrTensor& moment = (i == 0 ? mean_ : std_).moment;
    std::fill_n(values[i], count, moment.number);
    if (moment.tensor.defined())
      gather_doubles(Elements::of(moment.tensor), position, count, values[i]);
  }
  const int size = item_size(dtype_);
  for (int i = 0; i < count; ++i, z += size)
    store_encoded(z, apply_moments(load_double(z, dtype_), values[0][i], values[1][i], dtype_),
                  size);
}

void ApplyMoments::on_cpu() const {
  const cpu::MomentApplier applier(mean, std, out.dtype());
  const cpu::Blocks values(out);
  parallel_for(out.size(), 64 * simd::kTile, [&](int64_t first, int64_t last) {
    cpu::for_each_block(first, last, simd::kTile, [&](int64_t begin, int count) {
      cpu::Buffer<simd::kTile> buffer;
      values.read(begin, count, buffer.bytes);
      uint8_t* z = values.reserve(begin, count, buffer.bytes);
      applier.apply(begin, count, z);
      values.commit(begin, count, z);
    });
  });
}

}  // namespace samebits::detail
