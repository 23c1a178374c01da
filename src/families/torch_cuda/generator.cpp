// A generator's state. Its random functions are in generated/functions.cpp.

#include "samebits/generator.hpp"

#include "exec/call.hpp"
#include "families/torch_cuda/lease.hpp"

namespace samebits {

using namespace detail;
using detail::torch_cuda::check_offset;

Generator::Generator(Stream stream) : stream_(std::move(stream)) {
  guarded("Generator", [&] { torch_cuda::GeneratorLease(stream_).require_aligned_offset(); });
}

uint64_t Generator::seed() const {
  const std::lock_guard lock(generator_mutex());
  return stream_.seed.bits;
}

uint64_t Generator::offset() const {
  const std::lock_guard lock(generator_mutex());
  return stream_.offset;
}

void Generator::manual_seed(Seed seed) {
  const std::lock_guard lock(generator_mutex());
  stream_.seed = seed;
  stream_.offset = 0;
}

void Generator::set_offset(uint64_t offset) {
  guarded("Generator", [&] { check_offset(offset); });
  const std::lock_guard lock(generator_mutex());
  stream_.offset = offset;
}

std::array<uint8_t, 16> Generator::get_state() const {
  std::array<uint8_t, 16> state{};
  const std::lock_guard lock(generator_mutex());
  store(state.data(), stream_.seed.bits);
  store(state.data() + 8, stream_.offset);
  return state;
}

std::vector<uint8_t> Generator::state_bytes() const {
  const std::array state = get_state();
  return {state.begin(), state.end()};
}

void Generator::set_state(std::span<const uint8_t> state) {
  guarded("set_state", [&] {
    if (state.size() != 16 && state.size() != 8) {
      fail_value("state must be the 16 bytes of a CUDA generator, or the 8 of a seed, got ",
                 state.size());
    }
    const uint64_t offset = state.size() == 16 ? load<uint64_t>(state.data() + 8) : 0;
    check_offset(offset);
    const std::lock_guard lock(generator_mutex());
    stream_.seed = load<uint64_t>(state.data());
    stream_.offset = offset;
  });
}

}  // namespace samebits
