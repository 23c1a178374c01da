#pragma once

#include <atomic>

#include "call/call.hpp"
#include "cpu/torch_cpu/drivers.hpp"
#include "samebits/torch_cpu.hpp"

namespace samebits::detail::cpu_stream {

/// What the threads that use one generator share.
struct Shared {
  std::string cpu;
  std::string torch_version;
  Machine machine;
  /// Under generator_mutex().
  State state;
  /// 0, or fork_depth() + 1 while a thread draws. A child so knows that it has no such thread.
  std::atomic<uint32_t> busy{0};
};

/// One call's sole use of a generator. It draws from a copy of the state, which replaces the
/// generator's unless the call fails.
class Turn {
 public:
  explicit Turn(torch_cpu::Generator& generator);
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  const Machine& machine() const { return shared_.machine; }
  State& state() { return state_; }
  Mt19937& engine() { return state_.engine; }

 private:
  Shared& shared_;
  State state_;
  int exceptions_;
  const Shared* outer_;
};

/// A call that refuses tensors on any other device.
class HostCall : private Execution, public Call {
 public:
  explicit HostCall(const Execution& given);

  /// Draws a tensor, or a region of one. Call it after the other checks.
  template <class Options>
  Tensor fill(Turn& turn, const AnyDistribution& distribution, const Shape& shape,
              const Options& options) {
    shape.count();
    const Box box = resolve(options.region, shape);
    Tensor y = output(options.out, box.shape, options.dtype);
    cpu_stream::fill(turn.engine(), distribution, {shape, box, y});
    return y;
  }

  using Call::allocate;
};

}  // namespace samebits::detail::cpu_stream
