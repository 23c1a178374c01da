// The driver on the CUDA runtime. It is the only file that nvcc compiles.

#include <cuda_runtime.h>

#include <algorithm>
#include <string>

#include "cuda/driver.hpp"
#include "cuda/job.hpp"
#include "samebits/error.hpp"

namespace samebits::detail::cuda {
namespace {

constexpr int kBlockThreads = 256;
/// Enough blocks to fill any card many times over. Beyond that, threads loop.
constexpr int64_t kMaxBlocks = 1 << 20;

// Asking for only two blocks an SM leaves the compiler the registers that avoid spills.
template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads, 2)
    entry(const __grid_constant__ Kernel kernel, int64_t items) {
  run_thread(kernel, items, {gridDim.x, blockDim.x}, blockIdx.x, threadIdx.x);
}

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  // An error that is not fatal would otherwise be reported again by the next call.
  cudaGetLastError();
  throw Error(status == cudaErrorMemoryAllocation ? ErrorKind::Memory : ErrorKind::Device,
              std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(status));
}

class CurrentDevice {
 public:
  explicit CurrentDevice(int device) : device_(device) {
    check(cudaGetDevice(&previous_), "find a device");
    if (device != previous_) check(cudaSetDevice(device), "select the device");
  }
  ~CurrentDevice() {
    if (device_ != previous_) cudaSetDevice(previous_);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;

 private:
  int device_;
  int previous_ = 0;
};

cudaStream_t stream_of(Queue queue) { return static_cast<cudaStream_t>(queue.stream); }

void release(void* memory, Queue queue) noexcept {
  try {
    const CurrentDevice current(queue.device);
    check(cudaFreeAsync(memory, stream_of(queue)), "free memory");
  } catch (const Error&) {
    // A destructor has nobody to tell. CUDA is shutting down, or the next call fails too.
  }
}

class RuntimeDriver final : public Driver {
 public:
  int device_count() const override {
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
    cudaGetLastError();
    return 0;
  }

  std::shared_ptr<void> allocate(int64_t bytes, Queue queue) const override {
    const CurrentDevice current(queue.device);
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, std::max<int64_t>(bytes, 1), stream_of(queue)),
          "allocate memory");
    return {memory, [queue](void* block) { release(block, queue); }};
  }

  void transfer(const void* from, void* to, int64_t bytes, Queue queue) const override {
    const CurrentDevice current(queue.device);
    if (bytes > 0)
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(queue)), "copy");
    check(cudaStreamSynchronize(stream_of(queue)), "finish the stream's work");
  }

  void launch(const Job& job, Queue queue) const override {
    const CurrentDevice current(queue.device);
    const auto blocks =
        static_cast<unsigned>(std::min(ceil_div(job.items, kBlockThreads), kMaxBlocks));
    std::visit(Launcher{blocks, job.items, stream_of(queue)}, job.kernel);
  }

 private:
  struct Launcher {
    unsigned blocks;
    int64_t items;
    cudaStream_t stream;

    template <class Kernel>
    void operator()(const Kernel& kernel) const {
      const void* arguments[] = {&kernel, &items};
      check(cudaLaunchKernel(reinterpret_cast<const void*>(entry<Kernel>), blocks, kBlockThreads,
                             const_cast<void**>(arguments), 0, stream),
            "launch a kernel");
    }
  };
};

}  // namespace

bool built() { return true; }

const Driver& built_driver() {
  static const RuntimeDriver driver;
  return driver;
}

}  // namespace samebits::detail::cuda
