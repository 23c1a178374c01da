#include "core/errors.hpp"
#include "core/threads.hpp"
#include "engines/mcg31.hpp"
#include "exec/cpu/masks.hpp"
#include "families/torch_cpu/cpu/drivers.hpp"
#include "families/torch_cpu/cpu/words.hpp"

namespace samebits::detail::torch_cpu {
namespace {

constexpr int64_t kGrain = int64_t{32} * kBlock;

/// Draws elements `first` to `first + count` of the whole.
void fill_run(Mt19937& engine, const AnyDistribution& distribution, int64_t first, int64_t count,
              const Destination& destination) {
  const Kernels& table = kernels();
  for_each_draw(engine, count, as_distribution(distribution).words,
                [&](int64_t begin, int length, RawWords draws) {
                  destination.put(first + begin, length, [&](uint8_t* to) {
                    table.transform(distribution, draws, simd::padded(length), to);
                  });
                });
}

}  // namespace

Destination::Destination(const Shape& whole, const Box& box, const Tensor& out)
    : whole_(whole),
      box_(box),
      indices_(IndexMap::of(box, dense_strides(whole))),
      out_(out),
      count_(whole.count()),
      size_(item_size(out.dtype())),
      is_whole_(box.shape == whole) {
  if (count_ - out.size() > kMostSkipped) {
    fail_value("region may leave out at most 2^38 elements, since the CPU's stream is serial and ",
               "draws them all, got ", count_ - out.size(), " of shape ", whole);
  }
}

int64_t Destination::before(int64_t index) const {
  if (is_whole_) return index;
  int64_t found = 0;
  int64_t in_box = 1;
  for (int axis = whole_.rank() - 1; axis >= 0; --axis) {
    const int64_t at = (axis == 0 ? index : index % whole_[axis]) - box_.start[axis];
    const int64_t size = box_.shape[axis];
    found = std::clamp<int64_t>(at, 0, size) * in_box + (at >= 0 && at < size ? found : 0);
    in_box *= size;
    index /= whole_[axis];
  }
  return found;
}

void Destination::put(int64_t begin, int count, FunctionRef<void(uint8_t*)> make) const {
  const int64_t position = before(begin);
  const auto kept = static_cast<int>(before(begin + count) - position);
  if (kept == 0) return;
  cpu::Buffer<kBlock> buffer;
  if (kept == count) {
    uint8_t* to = out_.reserve(position, count, buffer.bytes);
    make(to);
    return out_.commit(position, count, to);
  }
  cpu::Buffer<kBlock> all;
  make(all.bytes);
  uint8_t* to = out_.reserve(position, kept, buffer.bytes);
  indices_.for_each_run(position, kept, [&](int64_t index, int64_t done, int64_t length) {
    const int64_t run = indices_.run_stride() == 1 ? length : 1;
    for (int64_t i = 0; i < length; i += run) {
      const int64_t at = index + i * indices_.run_stride() - begin;
      std::memcpy(to + (done + i) * size_, all.bytes + at * size_, run * size_);
    }
  });
  out_.commit(position, kept, to);
}

void fill(Mt19937& engine, const AnyDistribution& distribution, const Destination& destination) {
  fill_run(engine, distribution, 0, destination.count(), destination);
}

void fill_in_blocks(Mt19937& engine, const BlockNormal& normal, const Destination& destination) {
  const auto tail = static_cast<int>(destination.count() % BlockNormal::kBlock);
  fill_run(engine, normal, 0, destination.count() - tail, destination);
  if (tail == 0) return;
  if (normal.discards) WordBuffer().take(engine, tail * normal.words);
  fill_run(engine, normal, destination.count() - BlockNormal::kBlock, BlockNormal::kBlock,
           destination);
}

void fill_in_pairs(State& state, const PairNormal& normal, const Destination& destination) {
  const auto put_one = [&](int64_t index, double z) {
    destination.put(index, 1, [&](uint8_t* to) {
      store_encoded(to, normal.scaled(z), item_size(normal.dtype));
    });
  };
  if (destination.count() == 0) return;
  const int64_t first = state.spare ? 1 : 0;
  if (state.spare) put_one(0, *state.spare);
  state.spare.reset();
  const int64_t rest = destination.count() - first;
  fill_run(state.engine, normal, first, rest - rest % 2, destination);
  if (rest % 2 == 0) return;
  WordBuffer buffer;
  const std::array z = PairNormal::standard(buffer.take(state.engine, 2 * normal.words), 0);
  put_one(destination.count() - 1, z[0]);
  state.spare = z[1];
}

void fill_bernoulli(Mt19937& engine, const Machine& machine, double p, DType dtype,
                    const Destination& destination) {
  if (!machine.has_mkl()) return fill(engine, Bernoulli::of(machine, dtype, p), destination);
  if (destination.count() == 0) return;
  // Independent chains, so that the products overlap.
  constexpr uint32_t kLeap = Mcg31{1}.after(simd::kPad).x;
  WordBuffer buffer;
  const Mcg31 start = Mcg31::seeded(buffer.take(engine, 1).word(0));
  const uint32_t threshold = mkl_bernoulli_threshold(p);
  with_unsigned_type(item_size(dtype), [&]<class T>(T) {
    const auto one = static_cast<T>(encode_integer(1, dtype));
    parallel_for(destination.count(), kGrain, [&](int64_t first, int64_t last) {
      cpu::for_each_block(first, last, kBlock, [&](int64_t begin, int count) {
        destination.put(begin, count, [&](uint8_t* to) {
          uint32_t x[simd::kPad] = {start.after(begin).x};
          for (int j = 1; j < simd::kPad; ++j) x[j] = Mcg31::product(x[j - 1], Mcg31::kMultiplier);
          for (int i = 0; i < count; i += simd::kPad) {
            for (int j = 0; j < simd::kPad; ++j) {
              store(to + (i + j) * sizeof(T), static_cast<T>(one * (x[j] < threshold)));
              x[j] = Mcg31::product(x[j], kLeap);
            }
          }
        });
      });
    });
  });
}

void compare_with_chances(const Tensor& uniforms, const Tensor& p, const Tensor& out) {
  const Elements drawn = Elements::of(uniforms);
  const Elements chances = Elements::of(p);
  const Elements results = Elements::of(out);
  with_unsigned_type(item_size(out.dtype()), [&]<class T>(T) {
    const auto one = static_cast<T>(encode_integer(1, out.dtype()));
    parallel_for(out.size(), kGrain, [&](int64_t first, int64_t last) {
      cpu::for_each_block(first, last, simd::kTile, [&](int64_t begin, int count) {
        double u[simd::kTile];
        double chance[simd::kTile];
        T hits[simd::kTile];
        gather_doubles(drawn, begin, count, u);
        gather_doubles(chances, begin, count, chance);
        for (int i = 0; i < count; ++i) hits[i] = static_cast<T>(one * (u[i] < chance[i]));
        scatter(hits, results, begin, count);
      });
    });
  });
}

void dropout(Mt19937& engine, const Bernoulli& keeps, double factor, const Tensor& x,
             const Tensor& y, const Tensor& mask) {
  static_assert(kBlock <= cpu::kMaskBlock);
  const Kernels& table = kernels();
  const cpu::MaskApplier applier(x, y, factor);
  for_each_draw(engine, x.size(), keeps.words, [&](int64_t begin, int count, RawWords draws) {
    uint8_t* bits = static_cast<uint8_t*>(mask.data()) + begin / 8;
    table.hit_bits(draws.raw, simd::padded(count), keeps.threshold, bits);
    applier.apply(begin, count, bits);
  });
  cpu::clear_padding(mask, x.size());
}

}  // namespace samebits::detail::torch_cpu
