#include "call/torch_cpu/turn.hpp"

#include <exception>
#include <utility>

#include "core/fork.hpp"

namespace samebits::detail::cpu_stream {
namespace {

thread_local const Shared* in_use = nullptr;

State state_after_waiting(Shared& shared) {
  if (in_use == &shared) fail_value("the generator is in use by the call that was interrupted");
  const uint32_t taken = fork_depth() + 1;
  while (shared.busy.exchange(taken) == taken) shared.busy.wait(taken);
  const std::lock_guard lock(generator_mutex());
  return shared.state;
}

}  // namespace

Turn::Turn(torch_cpu::Generator& generator)
    : shared_(*generator.shared_),
      state_(state_after_waiting(shared_)),
      exceptions_(std::uncaught_exceptions()),
      outer_(std::exchange(in_use, &shared_)) {}

Turn::~Turn() {
  if (std::uncaught_exceptions() == exceptions_) {
    const std::lock_guard lock(generator_mutex());
    shared_.state = state_;
  }
  in_use = outer_;
  shared_.busy = 0;
  shared_.busy.notify_all();
}

HostCall::HostCall(const Execution& given)
    : Execution{Device{}, nullptr, given.allocate}, Call(static_cast<const Execution&>(*this)) {
  if (given.device && given.device->is_cuda())
    fail_value("the CPU stream draws on the CPU only, but the call is on ", *given.device);
  backend();  // A wrong choice of kernels must throw here, before any thread starts.
}

}  // namespace samebits::detail::cpu_stream
