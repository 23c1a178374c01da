#pragma once

// The kernels of the tasks that belong to no family. Most that work on a mask take one of its
// bytes, and so eight elements, as an item.

#include <algorithm>
#include <type_traits>

#include "core/packed_mask.hpp"
#include "exec/cuda/launch.hpp"
#include "exec/cuda/pack.hpp"
#include "math/moments.hpp"

namespace samebits::detail::cuda {

/// y = x times a mask times a scale.
struct Product {
  Elements x;
  Elements y;
  int64_t count;
  double scale;
  bool packed;

  static Product of(const Tensor& x, const Tensor& y, double scale) {
    return {Elements::of(x), Elements::of(y), y.size(), scale, packable(x) && packable(y)};
  }

  /// Scales an item's eight elements. `bits` gives their mask byte while the loads are under way.
  template <DType Type, class Bits>
  SAMEBITS_HD void apply(int64_t item, const Bits& bits) const {
    constexpr int kSize = item_size(Type);
    using T = std::conditional_t<kSize == 2, uint16_t,
                                 std::conditional_t<kSize == 4, uint32_t, uint64_t>>;
    constexpr int kCount = Pack<T>::kCount;
    const int64_t first = 8 * item;
    const bool whole = packed && first + 8 <= count;
    Pack<T> packs[8 / kCount] = {};
    SAMEBITS_UNROLL
    for (int p = 0; p < 8 / kCount; ++p) {
      if (whole) packs[p] = load_pack<T>(x.data + first * kSize + 16 * p);
    }
    const uint32_t kept = bits(item);
    if (!whole) {
      for (int i = 0; i < smaller(8, count - first); ++i) {
        const T element = load<T>(x.at(first + i));
        store(y.at(first + i), static_cast<T>(scale_element(element, Type, kept >> i & 1, scale)));
      }
      return;
    }
    SAMEBITS_UNROLL
    for (int p = 0; p < 8 / kCount; ++p) {
      SAMEBITS_UNROLL
      for (int i = 0; i < kCount; ++i) {
        T& element = packs[p].element[i];
        element = static_cast<T>(scale_element(element, Type, kept >> (p * kCount + i) & 1, scale));
      }
      store_pack(y.data + first * kSize + 16 * p, packs[p]);
    }
  }
};

struct ReadMask {
  const uint8_t* mask;
  IndexMap bits;
  int64_t count;

  SAMEBITS_HD uint32_t operator()(int64_t item) const {
    if (bits.is_one_run() && bits.base == 0) return mask[item];
    uint32_t byte = 0;
    for (int i = 0; i < smaller(8, count - 8 * item); ++i) {
      byte |= uint32_t{mask_bit(mask, bits.at(8 * item + i))} << i;
    }
    return byte;
  }
};

template <DType Type>
struct ApplyMaskKernel {
  static constexpr bool kMayBeCaptured = true;

  ReadMask read;
  Product product;

  SAMEBITS_HD void operator()(int64_t item) const { product.apply<Type>(item, read); }
};

struct ConstantMaskKernel {
  static constexpr bool kMayBeCaptured = true;

  uint8_t* mask;
  /// How many bits, from the first, are set.
  int64_t ones;

  SAMEBITS_HD void operator()(int64_t item) const {
    const int64_t left = ones - 8 * item;
    mask[item] = static_cast<uint8_t>(left <= 0 ? 0 : (1U << smaller(left, 8)) - 1);
  }
};

/// An item is an element.
struct ShiftByMaskKernel {
  const uint8_t* mask;
  IndexMap bits;
  double kept;
  double dropped;
  Elements y;

  SAMEBITS_HD void operator()(int64_t position) const {
    const int size = item_size(y.dtype);
    const double shift = mask_bit(mask, bits.at(position)) ? kept : dropped;
    uint8_t* address = y.at(position);
    store_encoded(address, shift_element(load_encoded(address, size), y.dtype, shift), size);
  }
};

struct PackMaskKernel {
  const uint8_t* flags;
  int64_t count;
  uint8_t* mask;

  SAMEBITS_HD void operator()(int64_t item) const {
    uint32_t byte = 0;
    for (int i = 0; i < smaller(8, count - 8 * item); ++i) byte |= flags[8 * item + i] << i;
    mask[item] = static_cast<uint8_t>(byte);
  }
};

struct UnpackMaskKernel {
  static constexpr bool kMayBeCaptured = true;

  const uint8_t* mask;
  uint8_t* out;

  SAMEBITS_HD void operator()(int64_t position) const {
    out[position] = mask_bit(mask, position) ? 1 : 0;
  }
};

/// A tensor, or without data a number.
struct MomentElements {
  Elements elements;
  double number;

  SAMEBITS_HD double at(int64_t position) const {
    return elements.data == nullptr ? number : load_double(elements.at(position), elements.dtype);
  }
};

struct ApplyMomentsKernel {
  MomentElements mean;
  MomentElements std;
  Elements out;

  SAMEBITS_HD void operator()(int64_t position) const {
    uint8_t* address = out.at(position);
    const double z = load_double(address, out.dtype);
    store_encoded(address, apply_moments(z, mean.at(position), std.at(position), out.dtype),
                  item_size(out.dtype));
  }
};

/// Copies an element, or without a source writes a zero.
struct CopyKernel {
  static constexpr bool kMayBeCaptured = true;

  Elements from;
  Elements to;

  SAMEBITS_HD void operator()(int64_t position) const {
    const int size = item_size(to.dtype);
    store_encoded(to.at(position), from.data == nullptr ? 0 : load_encoded(from.at(position), size),
                  size);
  }
};

/// Lowers *first to each position whose element is out of range.
struct FindOutsideKernel {
  Elements x;
  double low;
  double high;
  long long* first;

  SAMEBITS_HD void operator()(int64_t position) const {
    const double value = load_double(x.at(position), x.dtype);
    if (value >= low && value <= high) return;
#ifdef __CUDA_ARCH__
    atomicMin(first, static_cast<long long>(position));
#else
    *first = smaller(*first, position);
#endif
  }
};

using CudaKernels =
    KernelList<CopyKernel, FindOutsideKernel, ApplyMomentsKernel, ApplyMaskKernel<DType::Float16>,
               ApplyMaskKernel<DType::BFloat16>, ApplyMaskKernel<DType::Float32>,
               ApplyMaskKernel<DType::Float64>, ShiftByMaskKernel, PackMaskKernel, UnpackMaskKernel,
               ConstantMaskKernel>;

}  // namespace samebits::detail::cuda
