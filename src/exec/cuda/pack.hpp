#pragma once

#include "core/element.hpp"
#include "core/index_map.hpp"

namespace samebits::detail::cuda {

/// The elements of one 16-byte load or store.
template <class T>
struct __attribute__((aligned(16), may_alias)) Pack {
  static constexpr int kCount = 16 / sizeof(T);
  T element[kCount];
};

/// Whether a tensor can be walked in packs.
inline bool packable(const Tensor& tensor) {
  return tensor.is_contiguous() && reinterpret_cast<uintptr_t>(tensor.data()) % 16 == 0;
}

// Copying through CUDA's own vector type makes sure of one instruction. On the host the access is
// typed too, so that a sanitizer checks the alignment that a device needs.

template <class T>
SAMEBITS_HD Pack<T> load_pack(const uint8_t* address) {
#ifdef __CUDA_ARCH__
  return bit_cast<Pack<T>>(*reinterpret_cast<const uint4*>(address));
#else
  return *reinterpret_cast<const Pack<T>*>(address);
#endif
}

template <class T>
SAMEBITS_HD void store_pack(uint8_t* address, const Pack<T>& pack) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<uint4*>(address) = bit_cast<uint4>(pack);
#else
  *reinterpret_cast<Pack<T>*>(address) = pack;
#endif
}

}  // namespace samebits::detail::cuda
