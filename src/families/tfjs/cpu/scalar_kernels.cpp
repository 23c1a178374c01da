#include "families/tfjs/cpu/kernels.hpp"

namespace samebits::detail::tfjs {
namespace {
namespace scalar {

void alea_bits(const std::array<Alea, kAleaLanes>& states, int steps, int64_t threshold,
               uint8_t* bits) {
  int index = 0;
  for (Alea state : states) {
    for (int i = 0; i < steps; ++i) put_bit(bits, index++, state.next() >= threshold);
  }
}

}  // namespace scalar
}  // namespace

const Kernels& scalar_kernels() {
  static constexpr Kernels kKernels{
      .alea_bits = scalar::alea_bits,
  };
  return kKernels;
}

}  // namespace samebits::detail::tfjs
