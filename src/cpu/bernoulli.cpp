// bernoulli with a tensor p.

#include "core/threads.hpp"
#include "cpu/backend.hpp"
#include "cpu/blocks.hpp"
#include "cpu/call_words.hpp"

namespace samebits::detail {
namespace {

constexpr int kBlock = 4 * cpu::kTile;

class Drawer {
 public:
  Drawer(const Cursor& cursor, const Tensor& p, const Tensor& out)
      : cursor_(cursor), p_(p), out_(out), chances_(p), results_(out) {}

  /// The indices lie within one multiple of kBlock.
  void draw(int64_t index, int64_t position, int count) const {
    const auto skip = static_cast<int>(index % 4);
    const int threads = (skip + count + 3) / 4;
    cpu::Prefetch ahead{.bytes_per_thread = 4 * item_size(p_.dtype())};
    ahead.add(chances_.address(position));
    alignas(64) float u[kBlock + cpu::kPad];
    kernels_.uniforms(
        cpu::CallWords(kernels_, cursor_, {index / 4, 0, 0}, threads, true, ahead).words(),
        cpu::padded(threads), u);
    cpu::Buffer<kBlock> buffers[2];
    uint8_t* to = results_.reserve(position, count, buffers[0].bytes);
    const uint8_t* chances = chances_.read(position, count, buffers[1].bytes);
    if (p_.dtype() == DType::Float64 || out_.dtype() == DType::Float64) {
      by_definition(u + skip, chances, count, to);
    } else {
      alignas(64) float widened[kBlock];
      if (p_.dtype() != DType::Float32) {
        kernels_.widen(p_.dtype(), chances, cpu::padded(count), widened);
        chances = reinterpret_cast<const uint8_t*>(widened);
      }
      kernels_.at_most(u + skip, chances, cpu::padded(count), out_.dtype(), to);
    }
    results_.commit(position, count, to);
  }

 private:
  void by_definition(const float* u, const uint8_t* chances, int count, uint8_t* to) const {
    const DType dtype = out_.dtype();
    const uint64_t one = encode_integer(1, dtype);
    for (int i = 0; i < count; ++i) {
      const double p = load_double(chances + i * item_size(p_.dtype()), p_.dtype());
      const bool hit = u[i] <= (dtype == DType::Float64 ? p : static_cast<float>(p));
      store_encoded(to + i * item_size(dtype), one * hit, item_size(dtype));
    }
  }

  const cpu::Kernels& kernels_ = cpu::kernels();
  Cursor cursor_;
  const Tensor& p_;
  const Tensor& out_;
  cpu::Blocks chances_;
  cpu::Blocks results_;
};

}  // namespace

void CpuBackend::bernoulli(const Cursor& cursor, const IndexMap& region, const Tensor& p,
                           const Tensor& out) const {
  const Drawer drawer(cursor, p, out);
  parallel_for(out.size(), 16 * kBlock, [&](int64_t begin, int64_t end) {
    region.for_each_run(begin, end - begin, [&](int64_t first, int64_t done, int64_t length) {
      for (int64_t i = 0, count = 0; i < length; i += count) {
        const int64_t index = first + i * region.run_stride();
        count = region.run_stride() == 1 ? std::min(length - i, kBlock - index % kBlock) : 1;
        drawer.draw(index, begin + done + i, static_cast<int>(count));
      }
    });
  });
}

}  // namespace samebits::detail
