#include "families/torch_cuda/cpu/kernels.hpp"

namespace samebits::detail::torch_cuda {
namespace {
namespace scalar {

void transform(const AnyDistribution& distribution, const LaneWords& words, int count,
               const LaneOutputs& out) {
  std::visit([&](const auto& concrete) { transform_by_definition(concrete, words, count, out); },
             distribution);
}

void uniforms(const LaneWords& words, int count, float* out) {
  for (int i = 0; i < 4 * count; ++i) out[i] = uniform32(words[i % 4][i / 4]);
}

void at_most(const float* u, const uint8_t* p, int count, DType dtype, uint8_t* out) {
  const int size = item_size(dtype);
  for (int i = 0; i < count; ++i)
    store_encoded(out + i * size, encode_integer(u[i] <= load<float>(p + 4 * i) ? 1 : 0, dtype),
                  size);
}

void sample(const AnySampler& /*sampler*/, const AnySamplerTile& any_tile) {
  std::visit([](const auto& tile) { tile.leave_all(); }, any_tile);
}

int next_contender(const uint8_t* weights, const uint32_t* words, bool of_complement, int begin,
                   int end, float bar) {
  while (begin < end &&
         !is_contender(load<uint32_t>(weights + 4 * begin), words[begin], of_complement, bar))
    ++begin;
  return begin;
}

void flash_bits(uint64_t seed, const simd::ScatteredDraws& counters, int count, uint32_t threshold,
                uint32_t* upper, uint32_t* lower) {
  for (int i = 0; i < count; ++i) {
    const uint64_t first = uint64_t{counters.block_high[i]} << 32 | counters.block_low[i];
    const uint64_t tile = uint64_t{counters.lane[i]} << 32 | counters.thread[i];
    upper[i] = lower[i] = 0;
    for (int pair = 0; pair < 4; ++pair) {
      const Words words = philox<kFlashRounds>(seed, tile, first + pair);
      for (int byte = 0; byte < 16; ++byte) {
        const uint32_t kept = (words[byte / 4] >> 8 * (byte % 4) & 0xFF) <= threshold ? 1 : 0;
        (byte % 4 < 2 ? upper : lower)[i] |= kept << (byte / 4 * 8 + 2 * pair + byte % 2);
      }
    }
  }
}

void serial_planes(uint64_t seed, uint64_t first_block, int count, uint32_t threshold,
                   simd::BitPlanes& out) {
  for (int i = 0; i < count; ++i) {
    const Words words = philox(seed, 0, first_block + i);
    for (int lane = 0; lane < 4; ++lane) put_bit(out.plane[lane], i, words[lane] >= threshold);
  }
}

}  // namespace scalar
}  // namespace

const Kernels& scalar_kernels() {
  static constexpr Kernels kKernels{
      .transform = scalar::transform,
      .uniforms = scalar::uniforms,
      .at_most = scalar::at_most,
      .sample = scalar::sample,
      .next_contender = scalar::next_contender,
      .flash_bits = scalar::flash_bits,
      .serial_planes = scalar::serial_planes,
  };
  return kKernels;
}

}  // namespace samebits::detail::torch_cuda
