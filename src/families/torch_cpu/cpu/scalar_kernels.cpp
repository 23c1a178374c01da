#include "families/torch_cpu/cpu/kernels.hpp"

namespace samebits::detail::torch_cpu {
namespace {
namespace scalar {

void twist(uint32_t* x, int count) {
  for (int i = 0; i < count; ++i)
    x[i + Mt19937::kWords] = Mt19937::twisted(x[i], x[i + 1], x[i + Mt19937::kMiddle]);
}

void first_twisted(uint32_t seed, uint32_t step, int count, FirstWords& out) {
  for (int i = 0; i < count; ++i) {
    const std::array x = Mt19937::seeded(seed + step * i).x;
    for (int row = 0; row < FirstWords::kRows; ++row)
      out.row[row][i] = Mt19937::twisted(x[row], x[row + 1], x[row + Mt19937::kMiddle]);
  }
}

void hit_bits(const uint32_t* raw, int count, uint64_t threshold, uint8_t* bits) {
  for (int i = 0; i < count; ++i) put_bit(bits, i, RawWords{raw}.bits53(i) < threshold);
}

}  // namespace scalar
}  // namespace

const Kernels& scalar_kernels() {
  static constexpr Kernels kKernels{
      .twist = scalar::twist,
      .first_twisted = scalar::first_twisted,
      .transform = transform_by_definition,
      .hit_bits = scalar::hit_bits,
  };
  return kKernels;
}

}  // namespace samebits::detail::torch_cpu
