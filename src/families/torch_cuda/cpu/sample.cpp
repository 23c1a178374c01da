#include "core/threads.hpp"
#include "exec/cpu/blocks.hpp"
#include "families/torch_cuda/cpu/kernels.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {
namespace {

/// Draws the elements of up to kTile threads, one step after another, in the arithmetic type Real.
template <class Real>
class TileSampler {
 public:
  explicit TileSampler(const Sample& task) : task_(task) {}

  void run(int64_t first_thread, int threads) {
    const simd::Row row{task_.cursor.seed, task_.cursor.block(0),
                        static_cast<uint64_t>(first_thread), simd::padded(threads)};
    std::fill_n(used_, row.count, 0);
    for (int step = 0; step < sampler_.steps; ++step) {
      for (size_t i = 0; i < task_.parameters.size(); ++i) {
        // A thread without an element gets 1, which every sampler takes.
        std::fill_n(given_[i], row.count, 1);
        for_each_run(row, step, [&](int place, int64_t index, int count) {
          read(task_.parameters[i], index, count, given_[i] + place);
        });
      }
      kernels_.sample(task_.sampler,
                      SamplerTile<Real>{row, {given_[0], given_[1]}, used_, values_});
      settle_by_definition(first_thread, threads);
      for_each_run(row, step, [&](int place, int64_t index, int count) {
        write(values_ + place, index, count);
      });
    }
  }

 private:
  /// Calls f(a place in the tile, its element's index, a count) for neighbouring elements.
  template <class F>
  void for_each_run(const simd::Row& row, int step, const F& f) const {
    const int length = sampler_.steps == 1 ? simd::kTile : Sampler::kBlock;
    for (int place = 0; place < row.count; place += length) {
      const int64_t index = sampler_.index(static_cast<int64_t>(row.first_thread) + place, step);
      const auto count = static_cast<int>(std::clamp<int64_t>(size_ - index, 0, length));
      if (count > 0) f(place, index, count);
    }
  }

  void read(const Tensor& from, int64_t index, int count, Real* to) const {
    if (item_size(sampler_.dtype) == sizeof(Real))
      return gather(Elements::of(from), index, count, to);
    uint16_t halves[simd::kTile];
    gather(Elements::of(from), index, count, halves);
    for (int i = 0; i < count; ++i) to[i] = decode_float(halves[i], sampler_.dtype);
  }

  void write(const Real* values, int64_t index, int count) const {
    if (item_size(sampler_.dtype) == sizeof(Real)) return scatter(values, out_, index, count);
    uint16_t halves[simd::kTile];
    for (int i = 0; i < count; ++i)
      halves[i] = static_cast<uint16_t>(encode_double(values[i], sampler_.dtype));
    scatter(halves, out_, index, count);
  }

  void settle_by_definition(int64_t first_thread, int threads) {
    const auto settle = [&](const auto& concrete) {
      for (int i = 0; i < threads; ++i) {
        if (!std::isnan(values_[i])) continue;
        WordReader words(task_.cursor, first_thread + i, used_[i]);
        values_[i] = static_cast<Real>(
            value_of(concrete, words, [&](int which) { return given_[which][i]; }));
        used_[i] = words.used();
      }
    };
    std::visit(settle, task_.sampler);
  }

  const Sample& task_;
  const Sampler& sampler_ = as_sampler(task_.sampler);
  const Kernels& kernels_ = kernels();
  Elements out_ = Elements::of(task_.out);
  int64_t size_ = task_.out.size();
  alignas(64) Real given_[kMostParameters][simd::kTile] = {};
  alignas(64) Real values_[simd::kTile] = {};
  alignas(64) uint32_t used_[simd::kTile] = {};
};

template <class Real>
void sample_in(const Sample& task) {
  const Sampler& sampler = as_sampler(task.sampler);
  const int64_t grain = sampler.steps == 1 ? 4 * simd::kTile : simd::kTile;
  parallel_for(sampler.threads(task.out.size()), grain, [&](int64_t first, int64_t last) {
    TileSampler<Real> tiles(task);
    cpu::for_each_block(first, last, simd::kTile,
                        [&](int64_t begin, int count) { tiles.run(begin, count); });
  });
}

}  // namespace

void Sample::on_cpu() const {
  out.dtype() == DType::Float64 ? sample_in<double>(*this) : sample_in<float>(*this);
}

}  // namespace samebits::detail::torch_cuda
