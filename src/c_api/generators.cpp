// The C functions that take a generator of any stream.

#include "c_api/generators.hpp"

using namespace samebits::detail::c;

void samebits_generator_destroy(samebits_generator* generator) { delete generator; }

samebits_status samebits_generator_set_state(samebits_generator* generator, const uint8_t* state,
                                             size_t size) {
  return shielded("set_state", [&] {
    required(generator, "generator")->generator->set_state({required(state, "state"), size});
  });
}
