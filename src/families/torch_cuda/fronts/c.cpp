// The C functions for cards and for the generator's state.

#include "families/torch_cuda/fronts/c.hpp"

using namespace samebits;
using namespace samebits::detail::c;

samebits_status samebits_find_gpu(const char* name, samebits_gpu* gpu) {
  return shielded("find_gpu", [&] {
    const Gpu found = find_gpu(required(name, "name"));
    const Capability capability = found.capability.value_or(Capability{});
    // The table's names are literals, so they end in a zero.
    *required(gpu, "gpu") = {found.name.empty() ? "" : found.name.data(), found.sms,
                             found.threads_per_sm, capability.major, capability.minor};
  });
}

samebits_status samebits_generator_create(uint64_t seed, uint64_t offset, const char* gpu,
                                          const char* torch_version,
                                          samebits_generator** generator) {
  return shielded("Generator", [&] {
    required(generator, "generator");
    const Stream stream = to_stream({nullptr, seed, offset, gpu, torch_version, nullptr, nullptr});
    *generator = new samebits_generator{std::make_unique<Generator>(stream)};
  });
}

samebits_status samebits_generator_offset(const samebits_generator* generator, uint64_t* offset) {
  return shielded("Generator", [&] {
    with_generator<Generator>(
        generator, [&](const Generator& held) { *required(offset, "offset") = held.offset(); });
  });
}

samebits_status samebits_generator_get_state(const samebits_generator* generator,
                                             uint8_t state[16]) {
  return get_state<Generator>(generator, state);
}
