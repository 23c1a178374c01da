// The C functions for the generator's state.

#include "families/torch_common/fronts/c.hpp"
#include "samebits/torch_cpu.hpp"

using namespace samebits::detail::c;

samebits_status samebits_torch_cpu_generator_create(uint64_t seed, const char* cpu,
                                                    const char* torch_version,
                                                    samebits_generator** generator) {
  return shielded("Generator", [&] {
    required(generator, "generator");
    *generator = new samebits_generator{std::make_unique<samebits::torch_cpu::Generator>(
        seed, cpu != nullptr ? cpu : "x86", version_or_default(torch_version))};
  });
}

samebits_status samebits_torch_cpu_get_state(const samebits_generator* generator,
                                             uint8_t state[SAMEBITS_TORCH_CPU_STATE_BYTES]) {
  static_assert(SAMEBITS_TORCH_CPU_STATE_BYTES == samebits::torch_cpu::kStateBytes);
  return get_state<samebits::torch_cpu::Generator>(generator, state);
}
