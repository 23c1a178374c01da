// The generators of both streams.

#include <algorithm>

#include "c_api/typed.hpp"

using namespace samebits;
using namespace samebits::detail::c;

samebits_status samebits_generator_create(uint64_t seed, uint64_t offset, const char* gpu,
                                          const char* torch_version,
                                          samebits_generator** generator) {
  return shielded("Generator", [&] {
    required(generator, "generator");
    *generator = new samebits_generator{Generator(to_stream(seed, offset, gpu, torch_version))};
  });
}

samebits_status samebits_torch_cpu_generator_create(uint64_t seed, const char* cpu,
                                                    const char* torch_version,
                                                    samebits_generator** generator) {
  return shielded("Generator", [&] {
    required(generator, "generator");
    *generator = new samebits_generator{
        torch_cpu::Generator(seed, cpu != nullptr ? cpu : "x86",
                             torch_version != nullptr ? torch_version : kDefaultTorchVersion)};
  });
}

void samebits_generator_destroy(samebits_generator* generator) { delete generator; }

samebits_status samebits_generator_offset(const samebits_generator* generator, uint64_t* offset) {
  return shielded("Generator",
                  [&] { *required(offset, "offset") = held<Generator>(generator).offset(); });
}

samebits_status samebits_generator_get_state(const samebits_generator* generator,
                                             uint8_t state[16]) {
  return shielded("get_state", [&] {
    const auto bytes = held<Generator>(generator).get_state();
    std::copy(bytes.begin(), bytes.end(), required(state, "state"));
  });
}

samebits_status samebits_torch_cpu_get_state(const samebits_generator* generator,
                                             uint8_t state[SAMEBITS_TORCH_CPU_STATE_BYTES]) {
  static_assert(SAMEBITS_TORCH_CPU_STATE_BYTES == torch_cpu::kStateBytes);
  return shielded("get_state", [&] {
    const auto bytes = held<torch_cpu::Generator>(generator).get_state();
    std::copy(bytes.begin(), bytes.end(), required(state, "state"));
  });
}

samebits_status samebits_generator_set_state(samebits_generator* generator, const uint8_t* state,
                                             size_t size) {
  return shielded("set_state", [&] {
    with_either(generator, [&](auto& either) {
      either.set_state({required(state, "state"), size});
    });
  });
}

samebits_status samebits_torch_cpu_strided_normal(const samebits_draw* draw, double mean,
                                                  double std, const samebits_tensor* out) {
  return shielded("strided_normal", [&] {
    NormalOptions options{mean, std};
    const Shape shape = prepare_fill(draw, out, options);
    held<torch_cpu::Generator>(draw->generator).strided_normal(shape, options);
  });
}
