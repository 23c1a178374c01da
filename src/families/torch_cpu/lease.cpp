#include "families/torch_cpu/lease.hpp"

#include <exception>
#include <utility>

#include "core/fork.hpp"
#include "exec/generator_mutex.hpp"

namespace samebits::detail::torch_cpu {
namespace {

/// The generator that this thread draws from. A signal handler that drew from it too would wait for
/// ever.
thread_local const SharedState* in_use = nullptr;

State state_after_waiting(SharedState& shared) {
  if (in_use == &shared) fail_value("the generator is in use by the call that was interrupted");
  const uint32_t taken = fork_depth() + 1;
  while (shared.busy.exchange(taken) == taken) shared.busy.wait(taken);
  const std::lock_guard lock(generator_mutex());
  return shared.state;
}

}  // namespace

GeneratorLease::GeneratorLease(samebits::torch_cpu::Generator& generator, const Caller* caller)
    : shared_(*generator.shared_),
      machine_{shared_.machine, release_for(shared_.machine.release, caller)},
      state_(state_after_waiting(shared_)),
      exceptions_(std::uncaught_exceptions()),
      outer_(std::exchange(in_use, &shared_)) {}

GeneratorLease::~GeneratorLease() {
  if (std::uncaught_exceptions() == exceptions_) {
    const std::lock_guard lock(generator_mutex());
    shared_.state = state_;
  }
  in_use = outer_;
  shared_.busy = 0;
  shared_.busy.notify_all();
}

CpuOnlyCall::CpuOnlyCall(const Execution& given)
    : Execution{Device{}, nullptr, given.allocate, given.caller},
      Call(static_cast<const Execution&>(*this)) {
  if (given.device && given.device->is_cuda())
    fail_value("the CPU stream draws on the CPU only, but the call is on ", *given.device);
  simd::current_target();  // A wrong choice of kernels must throw here, before any thread starts.
}

}  // namespace samebits::detail::torch_cpu
