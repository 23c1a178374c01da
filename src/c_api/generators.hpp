#pragma once

#include <memory>

#include "c_api/boundary.hpp"
#include "registry/operator.hpp"

struct samebits_generator {
  std::unique_ptr<samebits::GeneratorBase> generator;
};

namespace samebits::detail::c {

/// Calls f with the generator behind a handle, which must have one of these types.
template <class... Generators, class F>
void with_generator(const samebits_generator* handle, const F& f) {
  GeneratorBase& generator = *required(handle, "generator")->generator;
  check_stream(generator, {Generators::kStream...});
  ((generator.stream() == Generators::kStream ? f(static_cast<Generators&>(generator)) : void()),
   ...);
}

/// Writes the state of a generator of this type.
template <class Held>
samebits_status get_state(const samebits_generator* handle, uint8_t* state) {
  return shielded("get_state", [&] {
    with_generator<Held>(handle, [&](const Held& generator) {
      const auto bytes = generator.get_state();
      std::copy(bytes.begin(), bytes.end(), required(state, "state"));
    });
  });
}

}  // namespace samebits::detail::c
