// A CPU generator's state. Its random functions are in generated/functions.cpp.

#include "exec/generator_mutex.hpp"
#include "families/torch_cpu/cpu/words.hpp"
#include "families/torch_cpu/lease.hpp"

namespace samebits::torch_cpu {

using namespace detail;
using namespace detail::torch_cpu;

static_assert(kStateBytes == State::kBytes);

Generator::Generator(Seed seed, std::string cpu, std::string torch_version) {
  const Machine machine = guarded("Generator", [&] { return Machine::of(cpu, torch_version); });
  shared_.reset(  // NOLINT(modernize-make-unique): Clang 14 cannot make an aggregate so.
      new SharedState{std::move(cpu), std::move(torch_version), machine, State::seeded(seed.bits)});
}

Generator::Generator(const Generator& other) : Generator(0, other.cpu(), other.torch_version()) {
  set_state(other.get_state());
}

Generator& Generator::operator=(const Generator& other) {
  Generator copy(other);
  shared_.swap(copy.shared_);
  return *this;
}

Generator::~Generator() = default;

uint64_t Generator::seed() const {
  const std::lock_guard lock(generator_mutex());
  return shared_->state.seed;
}

const std::string& Generator::cpu() const { return shared_->cpu; }

const std::string& Generator::torch_version() const { return shared_->torch_version; }

void Generator::manual_seed(Seed seed) { GeneratorLease(*this).state() = State::seeded(seed.bits); }

Generator& Generator::skip(uint64_t words) {
  guarded("skip", [&] {
    if (words > kMostSkipped)
      fail_value("words must be at most 2^38, since the CPU's stream is serial, got ", words);
    const CpuOnlyCall call({});
    GeneratorLease lease(*this);
    for_each_draw(lease.engine(), static_cast<int64_t>(words), 1, [](int64_t, int, RawWords) {});
  });
  return *this;
}

std::array<uint8_t, kStateBytes> Generator::get_state() const {
  const std::lock_guard lock(generator_mutex());
  return shared_->state.encode();
}

std::vector<uint8_t> Generator::state_bytes() const {
  const std::array state = get_state();
  return {state.begin(), state.end()};
}

void Generator::set_state(std::span<const uint8_t> state) {
  GeneratorLease(*this).state() = guarded("set_state", [&] { return State::decode(state); });
}

}  // namespace samebits::torch_cpu
