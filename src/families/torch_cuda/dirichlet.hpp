#pragma once

// dirichlet divides each row of gammas by its sum, which it adds in the order of PyTorch's kernel.

#include <bit>

#include "core/element.hpp"
#include "exec/tasks.hpp"

namespace samebits::detail::torch_cuda {

/// Divides one row by its sum, in place. As a CUDA kernel, its item is a row.
template <DType Type>
class NormalizeRow {
 public:
  NormalizeRow(const Tensor& gammas, int64_t columns)
      : gammas_(Elements::of(gammas)),
        columns_(static_cast<int>(columns)),
        stride_(gammas.rank() == 0 ? 0 : gammas.byte_strides()[gammas.rank() - 1]) {
    const auto threads_for = [](int64_t items) {
      return static_cast<int>(std::bit_floor(static_cast<uint64_t>(smaller(items, kBlock))));
    };
    const int wanted = threads_for(columns < kPackedFrom ? columns : columns / kPack);
    const int height =
        std::min(threads_for(gammas.size() / columns), kBlock / std::min(wanted, 32));
    width_ = std::min(wanted, kBlock / height);
    const bool shares_row = ceil_div(columns, width_) >= std::min(16 * height, 256);
    threads_ = shares_row ? width_ * height : width_;
  }

  SAMEBITS_HD void operator()(int64_t row) const {
    constexpr Real kLeast = Type == DType::Float64   ? DBL_MIN
                            : Type == DType::Float16 ? 0x1p-14
                                                     : FLT_MIN;
    constexpr Real kMost = 1 - (Type == DType::Float64   ? DBL_EPSILON
                                : Type == DType::Float32 ? FLT_EPSILON
                                : Type == DType::Float16 ? 0x1p-10
                                                         : 0x1p-7);
    uint8_t* first = gammas_.at(row * columns_);
    const auto sum = static_cast<Real>(round_to(Type, row_sum(first, row)));
    for (int j = 0; j < columns_; ++j) {
      const Real share = element(first, j) / sum;
      const Real clamped = std::isnan(share) ? NAN
                           : share < kLeast  ? kLeast
                           : share > kMost   ? kMost
                                             : share;
      store_encoded(first + j * stride_, encode_double(clamped, Type), item_size(Type));
    }
  }

 private:
  using Real = std::conditional_t<Type == DType::Float64, double, float>;
  static constexpr int kBlock = 512;
  /// From this many columns, a thread loads kPack neighbours at once.
  static constexpr int kPackedFrom = 128;
  static constexpr int kPack = item_size(Type) == 2 ? 8 : 4;

  SAMEBITS_HD Real element(const uint8_t* first, int column) const {
    return static_cast<Real>(load_double(first + column * stride_, Type));
  }

  /// The threads fold their sums by halves, first within each run of width_ and then across the
  /// runs. This walks that tree depth first, so it keeps only one sum a level.
  SAMEBITS_HD Real row_sum(const uint8_t* first, int64_t row) const {
    const auto loose = static_cast<int>(-row * columns_ & (kPack - 1));
    Real waiting[9];
    for (int thread = 0;;) {
      Real sum =
          columns_ < kPackedFrom ? single_sum(first, thread) : packed_sum(first, thread, loose);
      int level = 0;
      int bit = width_ / 2;
      for (; (thread & bit) != 0; ++level) {
        sum = waiting[level] + sum;
        thread ^= bit;
        bit = bit == 1 ? threads_ / 2 : bit / 2;
        if (2 << level == threads_) return sum;
      }
      if (threads_ == 1) return sum;
      waiting[level] = sum;
      thread |= bit;
    }
  }

  /// A thread of a short row has at most four elements. Each has an accumulator to itself, so
  /// they are simply added in turn.
  SAMEBITS_HD Real single_sum(const uint8_t* first, int thread) const {
    Real sum = 0;
    for (int j = thread; j < columns_; j += threads_) sum += element(first, j);
    return sum;
  }

  /// The row's first `loose` elements come before an address at which a pack can be loaded.
  SAMEBITS_HD Real packed_sum(const uint8_t* first, int thread, int loose) const {
    Real sums[kPack] = {};
    if (thread >= kPack - loose && thread < kPack) sums[0] = element(first, thread - kPack + loose);
    const int end = columns_ - (columns_ - loose) % kPack;
    for (int j = loose + thread * kPack; j < end; j += threads_ * kPack) {
      SAMEBITS_UNROLL
      for (int i = 0; i < kPack; ++i) sums[i] += element(first, j + i);
    }
    if (end + thread < columns_) sums[0] += element(first, end + thread);
    SAMEBITS_UNROLL
    for (int i = 1; i < kPack; ++i) sums[0] += sums[i];
    return sums[0];
  }

  Elements gammas_;
  int columns_;
  int64_t stride_;
  /// The width of PyTorch's block, and how many of its threads share a row.
  int width_;
  int threads_;
};

/// The task that runs NormalizeRow on every row of a tensor that is not empty.
struct NormalizeRows {
  const Tensor& gammas;
  int64_t columns;

  void on_cpu() const;
  void on_cuda(cuda::Queue queue) const;
};

}  // namespace samebits::detail::torch_cuda
