#pragma once

// The little that the back end needs of CUDA itself. All the rest is plain C++, so that the tests
// can put a driver here that runs the kernels on the host.

#include <cstdint>
#include <memory>

namespace samebits::detail::cuda {

struct Queue {
  int device;
  /// A cudaStream_t.
  void* stream;
};

enum class Lifetime {
  /// It is allocated and released in the order of the stream.
  WithinTheCall,
  /// It may outlive the stream. Its release waits for the device.
  Any,
};

struct Job;

/// Every member throws what CUDA reports, and leaves the thread's current device as it was.
class Driver {
 public:
  virtual int device_count() const = 0;
  /// Whether the stream records its work into a CUDA graph, in place of running it.
  virtual bool is_capturing(Queue queue) const = 0;
  virtual std::shared_ptr<void> allocate(int64_t bytes, Queue queue, Lifetime lifetime) const = 0;
  /// From the host, whose bytes may go as soon as it returns. It does not wait for the stream.
  virtual void upload(const void* from, void* to, int64_t bytes, Queue queue) const = 0;
  /// In any direction. It waits for the stream, even with no bytes to copy.
  virtual void transfer(const void* from, void* to, int64_t bytes, Queue queue) const = 0;
  /// It does not wait.
  virtual void launch(const Job& job, Queue queue) const = 0;

 protected:
  ~Driver() = default;
};

/// From runtime.cu, or from absent.cpp in a build without nvcc.
bool built();
const Driver& built_driver();

/// While a stream captures a graph, it refuses all but the kernels that a graph repeats rightly.
const Driver& driver();
/// For tests. Null restores the built one.
void substitute_driver(const Driver* other);

}  // namespace samebits::detail::cuda
