#pragma once

// PyTorch's numbers can follow a tensor's strides and storage offset, and ours are those of a
// row-major tensor. Where the two differ for a PyTorch tensor, the call must say which it means.

#include <optional>
#include <string>

#include "exec/call.hpp"
#include "families/torch_common/caller.hpp"

namespace samebits::detail {

/// The axes 0 to rank - 1.
Shape row_major(int rank);

/// An argument that is a PyTorch tensor.
class TorchTensor {
 public:
  /// The argument with this name, or none if it is not PyTorch's.
  static std::optional<TorchTensor> of(const Call& call, std::string_view name,
                                       const Tensor& tensor);
  /// As of(), but none also for a contiguous tensor, which spares most calls a question to Python.
  static std::optional<TorchTensor> if_strided(const Call& call, std::string_view name,
                                               const Tensor& tensor);

  const TorchLayout& layout() const { return layout_; }
  /// Whether it has neither gaps nor elements that share memory.
  bool is_dense() const;
  /// The order of its axes in memory, slowest first, and that of torch.empty_like() of it.
  Shape memory_order() const { return order_in_whole(layout_.strides); }
  Shape dense_order() const { return order_in_whole(layout_.dense_strides); }
  /// Whether that order of axes visits its elements otherwise than the row-major order.
  bool reorders(const Shape& order) const;

  /// "x is a PyTorch tensor with strides ...".
  std::string description() const;
  /// Refuses an input, with the arguments that give each of the two results.
  [[noreturn]] void refuse(std::string_view as_pytorch, std::string_view as_row_major) const;
  /// Refuses an input whose noise PyTorch draws in dense_order().
  [[noreturn]] void refuse_without_dim_order() const;
  /// Refuses the `out` of a fill, which PyTorch makes in this order. `operands` names the
  /// arguments that have axes too, and `function` is the one to call if it is another.
  [[noreturn]] void refuse_as_out(const Shape& shape, const Shape& order,
                                  std::vector<std::string_view> operands,
                                  std::string_view function = "") const;

 private:
  TorchTensor(std::string_view name, const Tensor& tensor, const TorchLayout& layout,
              uint32_t indexed_axes)
      : name_(name), tensor_(tensor), layout_(layout), indexed_axes_(indexed_axes) {}

  bool is_indexed(int64_t axis) const { return (indexed_axes_ >> axis & 1) != 0; }
  /// The order of axes by these strides, with those that the region's integers dropped put back.
  Shape order_in_whole(const Shape& strides) const;

  std::string_view name_;
  const Tensor& tensor_;
  TorchLayout layout_;
  uint32_t indexed_axes_;
};

inline constexpr std::string_view kHowToFillRowMajor =
    ". For the row-major result, pass out=None and copy the result";

/// Refuses an `out` whose memory is in another order than row-major, which a fill would follow.
void check_fill_order(const Call& call, const Shape& shape, const Tensor& out,
                      const std::vector<std::string_view>& operands = {});

/// The PyTorch tensor of an input, if torch.empty_like() of it is not row-major.
std::optional<TorchTensor> with_reordered_noise(const Call& call, std::string_view name,
                                                const Tensor& tensor);

}  // namespace samebits::detail
