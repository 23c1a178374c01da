// bernoulli with a tensor p.

#include "core/threads.hpp"
#include "exec/cpu/blocks.hpp"
#include "families/torch_cuda/cpu/call_words.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {
namespace {

constexpr int kBernoulliBlock = 4 * simd::kTile;

class BernoulliDrawer {
 public:
  BernoulliDrawer(const Cursor& cursor, const Tensor& p, const Tensor& out)
      : cursor_(cursor), p_(p), out_(out), chances_(p), results_(out) {}

  /// Draws `count` consecutive indices, which must not cross a multiple of kBernoulliBlock.
  void draw(int64_t index, int64_t position, int count) const {
    const auto skip = static_cast<int>(index % 4);
    const int threads = (skip + count + 3) / 4;
    simd::Prefetch ahead{.bytes_per_thread = 4 * item_size(p_.dtype())};
    ahead.add(chances_.address(position));
    alignas(64) float u[kBernoulliBlock + simd::kPad];
    kernels_.uniforms(
        CallWords(shared_kernels_, cursor_, {index / 4, 0, 0}, threads, true, ahead).words(),
        simd::padded(threads), u);
    cpu::Buffer<kBernoulliBlock> buffers[2];
    uint8_t* to = results_.reserve(position, count, buffers[0].bytes);
    const uint8_t* chances = chances_.read(position, count, buffers[1].bytes);
    if (p_.dtype() == DType::Float64 || out_.dtype() == DType::Float64) {
      by_definition(u + skip, chances, count, to);
    } else {
      alignas(64) float widened[kBernoulliBlock];
      if (p_.dtype() != DType::Float32) {
        shared_kernels_.widen(p_.dtype(), chances, simd::padded(count), widened);
        chances = reinterpret_cast<const uint8_t*>(widened);
      }
      kernels_.at_most(u + skip, chances, simd::padded(count), out_.dtype(), to);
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

  const simd::Kernels& shared_kernels_ = simd::kernels();
  const Kernels& kernels_ = kernels();
  Cursor cursor_;
  const Tensor& p_;
  const Tensor& out_;
  cpu::Blocks chances_;
  cpu::Blocks results_;
};

}  // namespace

void TensorBernoulli::on_cpu() const {
  const BernoulliDrawer drawer(cursor, p, out);
  parallel_for(out.size(), 16 * kBernoulliBlock, [&](int64_t begin, int64_t end) {
    region.for_each_run(begin, end - begin, [&](int64_t first, int64_t done, int64_t length) {
      for (int64_t i = 0, count = 0; i < length; i += count) {
        const int64_t index = first + i * region.run_stride();
        count = region.run_stride() == 1
                    ? std::min(length - i, kBernoulliBlock - index % kBernoulliBlock)
                    : 1;
        drawer.draw(index, begin + done + i, static_cast<int>(count));
      }
    });
  });
}

}  // namespace samebits::detail::torch_cuda
