#pragma once

// Kernels work on whole, contiguous vectors. Blocks gives them a tensor's own memory where it is
// like that, and a buffer where it is not.

#include <cstring>

#include "core/copy.hpp"
#include "simd/kernels.hpp"

namespace samebits::detail::cpu {

/// Room for `Count` elements of any dtype.
template <int Count>
struct Buffer {
  alignas(64) uint8_t bytes[Count * sizeof(uint64_t)];
};

class Blocks {
 public:
  explicit Blocks(const Tensor& tensor)
      : elements_(Elements::of(tensor)),
        size_(item_size(tensor.dtype())),
        contiguous_(tensor.is_contiguous()) {}

  /// The address of a position, or null if the tensor is not contiguous.
  uint8_t* address(int64_t position) const {
    return contiguous_ ? elements_.data + position * size_ : nullptr;
  }

  /// simd::padded(count) elements from a position on.
  const uint8_t* read(int64_t begin, int count, uint8_t* buffer) const {
    if (in_place(count)) return address(begin);
    gather(elements_, begin, count, buffer);
    std::memset(buffer + count * size_, 0,
                (simd::padded(count) - count) * static_cast<size_t>(size_));
    return buffer;
  }

  /// Where to write simd::padded(count) elements. commit() must follow.
  uint8_t* reserve(int64_t begin, int count, uint8_t* buffer) const {
    return in_place(count) ? address(begin) : buffer;
  }

  void commit(int64_t begin, int count, const uint8_t* reserved) const {
    if (!in_place(count)) scatter(reserved, elements_, begin, count);
  }

 private:
  bool in_place(int count) const { return contiguous_ && count % simd::kPad == 0; }

  Elements elements_;
  int size_;
  bool contiguous_;
};

/// Calls f(begin, count) for blocks of at most `block` that cover a range.
template <class F>
void for_each_block(int64_t begin, int64_t end, int block, const F& f) {
  for (; begin < end; begin += block) {
    f(begin, static_cast<int>(std::min<int64_t>(block, end - begin)));
  }
}

}  // namespace samebits::detail::cpu
