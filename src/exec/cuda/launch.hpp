#pragma once

// A CUDA kernel is a struct whose call operator computes one item, in plain C++. Each family lists
// its kernels in a KernelList, and has nvcc compile that list in its own kernels.cu.
//
// A CUDA graph keeps a kernel's arguments, so a kernel that draws would repeat one draw at each
// replay. Only a kernel that declares kMayBeCaptured is launched during a capture.

#include <type_traits>

#include "core/portable.hpp"
#include "exec/cuda/driver.hpp"

namespace samebits::detail::cuda {

/// The __global__ function of a list's kernel. entry.cuh defines it.
template <class List>
const void* entry_of(size_t kernel_index);

template <class... Kernels>
struct KernelList {
  template <class... More>
  constexpr KernelList<Kernels..., More...> operator+(KernelList<More...> /*more*/) const {
    return {};
  }

  /// Puts a kernel on the queue, for items 0 to items - 1. One that is not listed does not compile.
  template <class Kernel>
  static void launch(Queue queue, const Kernel& kernel, int64_t items) {
    static_assert((std::is_same_v<Kernel, Kernels> || ...));
    size_t index = 0;
    static_cast<void>(((std::is_same_v<Kernel, Kernels> || (++index, false)) || ...));
    constexpr bool kCapturable = requires { Kernel::kMayBeCaptured; };
    if (items == 0) return;
    driver().launch({typeid(Kernel), entry_of<KernelList>(index), &kernel, items, kCapturable},
                    queue);
  }
};

inline uint8_t* bytes_of(const Tensor& tensor) { return static_cast<uint8_t*>(tensor.data()); }

struct LaunchShape {
  int64_t blocks;
  int64_t threads_per_block;
};

/// The body of every kernel. The launch shape decides who computes an item, and never its value.
template <class Body>
SAMEBITS_HD void run_thread(const Body& body, int64_t items, LaunchShape shape, int64_t block,
                            int64_t thread) {
  const int64_t step = shape.blocks * shape.threads_per_block;
  for (int64_t item = block * shape.threads_per_block + thread; item < items; item += step)
    body(item);
}

}  // namespace samebits::detail::cuda
