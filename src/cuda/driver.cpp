// The driver in use, and what it refuses while a stream captures a CUDA graph.

#include "cuda/driver.hpp"

#include <atomic>

#include "core/errors.hpp"
#include "cuda/job.hpp"

namespace samebits::detail::cuda {
namespace {

std::atomic<const Driver*> substitute{nullptr};

const Driver& chosen() {
  const Driver* other = substitute;
  return other != nullptr ? *other : built_driver();
}

/// A graph keeps a kernel's arguments, its seed and offset among them. These kernels have neither.
template <class Body>
constexpr bool kMayBeCaptured = std::is_same_v<Body, Copy> || std::is_same_v<Body, ConstantMask> ||
                                std::is_same_v<Body, UnpackMask>;
template <DType Type>
constexpr bool kMayBeCaptured<ApplyMask<Type>> = true;
template <class T>
constexpr bool kMayBeCaptured<SequenceMask<T>> = true;

/// A graph cannot repeat a wait, and the host's memory or our pool's is gone when it is replayed.
const Driver& outside_capture(Queue queue) {
  if (chosen().is_capturing(queue)) {
    fail_unsupported(
        "the stream is capturing a CUDA graph, whose replays would repeat one draw, or ",
        "use memory that is gone. Call this outside the capture, with an out that the graph reads");
  }
  return chosen();
}

class CheckedDriver final : public Driver {
 public:
  int device_count() const override { return chosen().device_count(); }
  bool is_capturing(Queue queue) const override { return chosen().is_capturing(queue); }
  std::shared_ptr<void> allocate(int64_t bytes, Queue queue, Lifetime lifetime) const override {
    return outside_capture(queue).allocate(bytes, queue, lifetime);
  }
  void upload(const void* from, void* to, int64_t bytes, Queue queue) const override {
    outside_capture(queue).upload(from, to, bytes, queue);
  }
  void transfer(const void* from, void* to, int64_t bytes, Queue queue) const override {
    outside_capture(queue).transfer(from, to, bytes, queue);
  }
  void launch(const Job& job, Queue queue) const override {
    const bool may_be_captured =
        std::visit([]<class Body>(const Body&) { return kMayBeCaptured<Body>; }, job.kernel);
    (may_be_captured ? chosen() : outside_capture(queue)).launch(job, queue);
  }
};

}  // namespace

const Driver& driver() {
  static constexpr CheckedDriver kDriver;
  return kDriver;
}

void substitute_driver(const Driver* other) { substitute = other; }

}  // namespace samebits::detail::cuda
