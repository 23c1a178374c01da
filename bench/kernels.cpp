// Single kernels on one core, with their data in the L1 cache: what arithmetic alone costs.

#include "simd/kernels.hpp"

#include <benchmark/benchmark.h>

#include "exec/cpu/blocks.hpp"
#include "families/tfjs/cpu/kernels.hpp"
#include "families/torch_cuda/cpu/kernels.hpp"

namespace samebits::detail {
namespace {

using namespace simd;
using namespace torch_cuda;
using cpu::Buffer;
using tfjs::kAleaLanes;

constexpr Row kRow{1, 2, 0, kTile};
constexpr int kWords = 4 * kTile;

template <class F>
void measure(benchmark::State& state, int64_t elements, const F& kernel) {
  for ([[maybe_unused]] auto iteration : state) {
    kernel();
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * elements);
}

void philox_words(benchmark::State& state) {
  WordTile tile;
  measure(state, kWords, [&] { simd::kernels().philox_row(kRow, true, tile); });
}

void transform(benchmark::State& state, const AnyDistribution& t) {
  WordTile tile;
  simd::kernels().philox_row(kRow, true, tile);
  Buffer<kTile> out[4];
  measure(state, kWords, [&] {
    torch_cuda::kernels().transform(t, {tile.word[0], tile.word[1], tile.word[2], tile.word[3]},
                                    kTile,
                                    {out[0].bytes, out[1].bytes, out[2].bytes, out[3].bytes});
  });
}

void normal_from_words(benchmark::State& state) {
  transform(state, Normal{Distribution::in(DType::Float32)});
}

void uniform_from_words(benchmark::State& state) {
  transform(state, Uniform{Distribution::in(DType::Float32), 0, 1, 1});
}

void exponential_from_words(benchmark::State& state) {
  transform(state, Exponential{Distribution::in(DType::Float32), 1, false});
}

void philox_to_mask_bits(benchmark::State& state) {
  BitPlanes planes;
  measure(state, kWords, [&] { simd::kernels().keep_planes(kRow, 1U << 31, planes); });
}

void mask_times_elements(benchmark::State& state) {
  Buffer<kWords> x{};
  const uint8_t bits[kWords / 8] = {};
  measure(state, kWords,
          [&] { simd::kernels().apply_mask(DType::Float32, x.bytes, bits, kWords, 2, x.bytes); });
}

void alea_to_mask_bits(benchmark::State& state) {
  constexpr int kSteps = 4096;
  std::array<Alea, kAleaLanes> states{};
  states.fill(seed_alea(u"0"));
  uint8_t bits[kAleaLanes * kSteps / 8];
  measure(state, kAleaLanes * kSteps,
          [&] { tfjs::kernels().alea_bits(states, kSteps, 1U << 31, bits); });
}

BENCHMARK(philox_words);
BENCHMARK(normal_from_words);
BENCHMARK(uniform_from_words);
BENCHMARK(exponential_from_words);
BENCHMARK(philox_to_mask_bits);
BENCHMARK(mask_times_elements);
BENCHMARK(alea_to_mask_bits);

}  // namespace
}  // namespace samebits::detail

BENCHMARK_MAIN();
