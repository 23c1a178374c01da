#pragma once

#include <atomic>

#include "exec/call.hpp"
#include "families/torch_common/caller.hpp"
#include "families/torch_cpu/cpu/drivers.hpp"
#include "samebits/torch_cpu.hpp"

namespace samebits::detail::torch_cpu {

/// What the threads that use one generator share.
struct SharedState {
  std::string cpu;
  std::string torch_version;
  Machine machine;
  /// Read and write it only under generator_mutex().
  State state;
  /// 0, or fork_depth() + 1 while a thread draws, so that a forked child ignores its parent's.
  std::atomic<uint32_t> busy{0};
};

/// One call's sole use of a generator. It draws from a copy of the state, which replaces the
/// generator's unless the call fails.
class GeneratorLease {
 public:
  explicit GeneratorLease(samebits::torch_cpu::Generator& generator,
                          const Caller* caller = nullptr);
  ~GeneratorLease();
  GeneratorLease(const GeneratorLease&) = delete;
  GeneratorLease& operator=(const GeneratorLease&) = delete;

  const Machine& machine() const { return machine_; }
  State& state() { return state_; }
  Mt19937& engine() { return state_.engine; }

 private:
  SharedState& shared_;
  Machine machine_;
  State state_;
  int exceptions_;
  const SharedState* outer_;
};

/// A call that refuses tensors on any other device.
class CpuOnlyCall : private Execution, public Call {
 public:
  explicit CpuOnlyCall(const Execution& given);

  using Call::allocate;
};

}  // namespace samebits::detail::torch_cpu
